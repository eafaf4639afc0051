"""A snapshot as JSON."""

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall
from skerry.volume.tables import Snapshot


def summary(call: VolumeCall, snapshot: Snapshot) -> Json:
    return {
        "id": snapshot.id,
        "name": snapshot.name,
        "description": snapshot.description,
        "status": snapshot.status,
        "size": snapshot.size,
        "volume_id": snapshot.volume_id,
        "metadata": snapshot.metadata,
        "created_at": to_microsecond(snapshot.created_at),
        "updated_at": to_microsecond(snapshot.updated_at),
        **call.versioned(since=mv.GROUP_SNAPSHOTS, group_snapshot_id=snapshot.group_snapshot_id),
        **call.versioned(since=mv.SNAPSHOT_USER_ID, user_id=snapshot.user_id),
        **call.versioned(since=mv.CONSUMES_QUOTA, consumes_quota=True),
    }


def detail(call: VolumeCall, snapshot: Snapshot) -> Json:
    return summary(call, snapshot) | {
        "os-extended-snapshot-attributes:progress": snapshot.progress,
        "os-extended-snapshot-attributes:project_id": snapshot.project_id,
    }
