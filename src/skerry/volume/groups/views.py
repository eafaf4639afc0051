"""A group as JSON, and the fields that a group snapshot has in common with it."""

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall
from skerry.volume.tables import VOLUMES, Group, GroupSnapshot


def summary(record: Group | GroupSnapshot) -> Json:
    return {"id": record.id, "name": record.name}


def common_fields(call: VolumeCall, record: Group | GroupSnapshot) -> Json:
    return summary(record) | {
        "description": record.description,
        "status": record.status,
        "created_at": to_microsecond(record.created_at),
        **call.for_admin(call.versioned(since=mv.GROUP_PROJECT_ID, project_id=record.project_id)),
    }


def detail(call: VolumeCall, group: Group) -> Json:
    view = common_fields(call, group) | {
        "group_type": group.group_type_id,
        "volume_types": group.type_ids,
        "availability_zone": group.zone or "",
        **call.versioned(
            since=mv.GROUP_SNAPSHOTS,
            group_snapshot_id=group.group_snapshot_id,
            source_group_id=group.source_group_id,
        ),
        **call.versioned(since=mv.GROUP_REPLICATION, replication_status="disabled"),
    }
    if call.query.flag("list_volume", since=mv.GROUP_VOLUME_LIST, ignored=True):
        view["volumes"] = [volume.id for volume in VOLUMES.all(call.tx, group_id=group.id)]
    return view
