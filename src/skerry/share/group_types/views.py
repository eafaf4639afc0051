"""Group types as JSON."""

from skerry.core.fields import Json
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.group_types.records import share_type_ids
from skerry.storage.types import StorageType


def group_type_view(call: ShareCall, group_type: StorageType) -> Json:
    return {
        "id": group_type.id,
        "name": group_type.name,
        "is_public": group_type.is_public,
        "share_types": share_type_ids(call.tx, group_type),
        "group_specs": call.for_admin(group_type.extra_specs),
        **call.versioned(since=mv.DEFAULT_TYPE_FLAG, is_default=group_type.is_default),
    }
