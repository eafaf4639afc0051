"""Share instances as JSON."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.shares.views import (
    access_rules_status,
    creation_progress,
    host_fields,
    inline_export_locations,
)
from skerry.share.tables import RULES, ShareInstance


def instance_views(call: ShareCall, rows: Sequence[ShareInstance]) -> list[Json]:
    rules = RULES.grouped(call.tx, "share_id", (each.share.id for each in rows))
    paths = inline_export_locations(call, [each.share.instance_id for each in rows])
    return [
        {
            "id": share.instance_id,
            "share_id": share.id,
            "status": share.status,
            "availability_zone": share.zone,
            "share_network_id": share.share_network_id,
            "created_at": to_microsecond(share.created_at),
            **host_fields(call, share),
            **paths[share.instance_id],
            **call.versioned(
                since=mv.ACCESS_RULES_STATUS,
                access_rules_status=access_rules_status(call, rules[share.id]),
            ),
            **call.versioned(since=mv.REPLICAS, replica_state=instance.state),
            **call.versioned(since=mv.MIGRATION_ACTIONS, share_type_id=share.type_id),
            **call.versioned(
                since=mv.READ_ONLY_INSTANCES, cast_rules_to_readonly=instance.is_read_only
            ),
            **call.versioned(since=mv.SHARE_PROGRESS, progress=creation_progress(share)),
            **call.versioned(
                since=mv.INSTANCE_UPDATED_AT, updated_at=to_microsecond(share.updated_at)
            ),
        }
        for instance in rows
        for share in [instance.share]
    ]
