"""Finding export locations, each of which belongs to an instance of a share or of a snapshot."""

from collections.abc import Sequence

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_snapshot
from skerry.share.tables import EXPORT_LOCATIONS, REPLICAS, SHARES, ExportLocation


def export_locations_of(tx: Transaction, instance_ids: Sequence[str]) -> list[ExportLocation]:
    """Return the instances' export locations. Many clients take the first, so that is preferred."""
    found = EXPORT_LOCATIONS.all(tx, EXPORT_LOCATIONS.c.instance_id.in_(instance_ids))
    return sorted(found, key=lambda location: not location.preferred)


def get_export_location(
    tx: Transaction, instance_ids: Sequence[str], location_id: str
) -> ExportLocation:
    location = EXPORT_LOCATIONS.find(tx, location_id)
    if location and location.instance_id in instance_ids:
        return location
    raise EXPORT_LOCATIONS.not_found(location_id)


def share_instance_ids(
    ctx: Context[ShareService], share_id: str, *, with_replicas: bool
) -> list[str]:
    """Return the instances whose export locations count as a share's."""
    share = SHARES.get(ctx.tx, share_id)
    if not (share.is_public or ctx.caller.may_access(share)):
        raise Forbidden(f"Share {share.id} belongs to another project.")
    replicas = REPLICAS.all(ctx.tx, share_id=share.id, migration=None) if with_replicas else []
    return [share.instance_id, *(replica.id for replica in replicas)]


def active_snapshot_instance_id(ctx: Context[ShareService], snapshot_id: str) -> str:
    snapshot = get_snapshot(ctx, snapshot_id)
    return snapshot.instance_id(SHARES.get(ctx.tx, snapshot.share_id).instance_id)
