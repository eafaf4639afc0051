"""A group snapshot as JSON."""

from skerry.core.fields import Json
from skerry.volume.api_common import VolumeCall
from skerry.volume.groups import views as group_views
from skerry.volume.tables import GroupSnapshot


def summary(group_snapshot: GroupSnapshot) -> Json:
    return group_views.summary(group_snapshot)


def detail(call: VolumeCall, group_snapshot: GroupSnapshot) -> Json:
    return group_views.common_fields(call, group_snapshot) | {
        "group_id": group_snapshot.group_id,
        "group_type_id": group_snapshot.group_type_id,
    }
