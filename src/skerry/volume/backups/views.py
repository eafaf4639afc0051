"""A backup as JSON."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall, encryption_key_id
from skerry.volume.tables import BACKUPS, IS_READING_BACKUP, VOLUMES, Backup, Volume

_READING = VOLUMES.prepare(IS_READING_BACKUP)


def summary(call: VolumeCall, backup: Backup) -> Json:
    return call.summary("backups", backup)


def details(call: VolumeCall, backups: Sequence[Backup]) -> list[Json]:
    """Render backups, with one query for each related table."""
    being_read = {each.backup_id for each in _READING.all(call.tx)}
    children = BACKUPS.grouped(call.tx, "parent_id", (each.id for each in backups))
    return [
        {
            **summary(call, backup),
            "description": backup.description,
            "status": _status(backup, is_read=backup.id in being_read),
            "fail_reason": backup.fault if "error" in backup.status else None,
            "size": backup.size,
            "object_count": 0,  # Backups share restic's objects, so none has its own.
            "container": backup.container,
            "availability_zone": backup.zone,
            "volume_id": backup.volume_id,
            "snapshot_id": backup.snapshot_id,
            "is_incremental": backup.parent_id is not None,
            "has_dependent_backups": bool(children[backup.id]),
            "data_timestamp": to_microsecond(backup.data_timestamp),
            "created_at": to_microsecond(backup.created_at),
            "updated_at": to_microsecond(backup.updated_at),
            **call.versioned(since=mv.BACKUP_METADATA, metadata=backup.metadata),
            **encryption_key_id(call, backup.encryption_key),
            **call.for_admin(_owner(call, backup)),
        }
        for backup in backups
    ]


def restore(backup_id: str, volume: Volume) -> Json:
    return {"backup_id": backup_id, "volume_id": volume.id, "volume_name": volume.name or ""}


def _status(backup: Backup, *, is_read: bool) -> str:
    return "restoring" if is_read and backup.status == "available" else backup.status


def _owner(call: VolumeCall, backup: Backup) -> Json:
    project = {"os-backup-project-attr:project_id": backup.project_id}
    return {
        **(project if call.at_least(mv.BACKUP_PROJECT_ID) else {}),
        **call.versioned(since=mv.BACKUP_USER_ID, user_id=backup.user_id),
    }
