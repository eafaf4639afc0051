"""Group types as JSON."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.tables import GROUP_TYPE_MEMBERS
from skerry.storage.types import StorageType


def group_type_view(call: ShareCall, group_type: StorageType) -> Json:
    return group_type_views(call, [group_type])[0]


def group_type_views(call: ShareCall, rows: Sequence[StorageType]) -> list[Json]:
    members = GROUP_TYPE_MEMBERS.grouped(call.tx, "group_type_id", (each.id for each in rows))
    return [
        {
            "id": group_type.id,
            "name": group_type.name,
            "is_public": group_type.is_public,
            "share_types": [each.share_type_id for each in members[group_type.id]],
            "group_specs": call.for_admin(group_type.extra_specs),
            **call.versioned(since=mv.DEFAULT_TYPE_FLAG, is_default=group_type.is_default),
        }
        for group_type in rows
    ]
