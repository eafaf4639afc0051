"""The metadata of a share's export locations. As in Manila, `preferred` is one of its keys."""

from skerry.core.context import Context
from skerry.core.fields import boolean
from skerry.share.export_locations.lookup import get_export_location, share_instance_ids
from skerry.share.metadata import Metadata
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_own_share, get_share
from skerry.share.tables import EXPORT_LOCATIONS, ExportLocation

PREFERRED = "preferred"


def read_metadata(ctx: Context[ShareService], share_id: str, location_id: str) -> Metadata:
    location = _location_of(ctx, get_share(ctx, share_id).id, location_id)
    return location.metadata | {PREFERRED: str(location.preferred)}


def write_metadata(
    ctx: Context[ShareService], share_id: str, location_id: str, wanted: Metadata
) -> None:
    location = _location_of(ctx, get_own_share(ctx, share_id).id, location_id)
    preferred = boolean(wanted.get(PREFERRED, False), PREFERRED)
    rest = {key: value for key, value in wanted.items() if key != PREFERRED}
    EXPORT_LOCATIONS.update(ctx.tx, location, preferred=preferred, metadata=rest)


def _location_of(ctx: Context[ShareService], share_id: str, location_id: str) -> ExportLocation:
    instance_ids = share_instance_ids(ctx, share_id, with_replicas=True)
    return get_export_location(ctx.tx, instance_ids, location_id)
