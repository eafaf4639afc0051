"""Share groups as JSON."""

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.shares.views import host_fields
from skerry.share.tables import Group


def group_view(call: ShareCall, group: Group) -> Json:
    capabilities = call.service.backend(group.pool).capabilities if group.pool else {}
    return call.summary("share-groups", group) | {
        "description": group.description,
        "status": group.status,
        "project_id": group.project_id,
        "share_group_type_id": group.group_type_id,
        "share_types": group.share_type_ids,
        "share_network_id": group.share_network_id,
        "source_share_group_snapshot_id": group.source_id,
        "created_at": to_microsecond(group.created_at),
        "host": None,
        **call.for_admin(host_fields(call, group)),
        **call.versioned(
            since=mv.GROUP_ZONE,
            availability_zone=group.zone,
            consistent_snapshot_support=capabilities.get("consistent_snapshot_support"),
        ),
    }
