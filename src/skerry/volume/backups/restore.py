"""Restoring a backup, to a new volume or over an existing one."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Invalid
from skerry.core.fields import Text
from skerry.core.operations import attempt, operation, step
from skerry.core.service import require_no_dependents
from skerry.volume.backups.lookup import get_available_backup
from skerry.volume.jobs import VolumeJob
from skerry.volume.quiesce import delete_temporary_snapshot
from skerry.volume.service import VolumeService
from skerry.volume.tables import BACKUPS, VOLUME_LIFECYCLE, Backup, Volume, get_changeable_volume
from skerry.volume.volumes.copy_backup import move_in_backup, stage_backup
from skerry.volume.volumes.create import NewVolume, create_volume
from skerry.volume.volumes.sources import boot_fields, restored_metadata
from skerry.volume.volumes.steps import fail_and_keep_usable


class Restore(Struct):
    volume_id: str | None = None
    name: Text | None = None


def restore_backup(ctx: Context[VolumeService], backup_id: str, request: Restore) -> Volume:
    backup = get_available_backup(ctx, backup_id)
    if request.volume_id:
        volume = _get_target(ctx, backup, request.volume_id)
        _require_restorable(ctx, volume, backup)
        changes = {"backup_id": backup.id, "name": request.name or volume.name}
        return ctx.service.engine.start(ctx.tx, restore_backup_operation, volume, **changes)
    name = request.name or backup.volume_name or f"restore_backup_{backup.id}"
    new = NewVolume(backup_id=backup.id, name=name, description=backup.volume_description)
    return create_volume(ctx, new)


def _get_target(ctx: Context[VolumeService], backup: Backup, volume_id: str) -> Volume:
    """An administrator's backup of another project's volume may go back to that volume."""
    if volume_id == backup.volume_id:
        return get_changeable_volume(ctx, volume_id)
    with ctx.as_owner(backup) as owner:
        return get_changeable_volume(owner, volume_id)


def _require_restorable(ctx: Context[VolumeService], volume: Volume, backup: Backup) -> None:
    VOLUME_LIFECYCLE.require(volume, "restoring-backup")
    problems = {
        "is in no pool": volume.pool is None,
        f"has {volume.size} GiB, and the backup {backup.size}": volume.size < backup.size,
        "is not encrypted, and the backup is": backup.encryption_key and not volume.encryption_key,
    }
    for problem, applies in problems.items():
        if applies:
            raise Invalid(f"The backup cannot be restored to volume {volume.id}, which {problem}.")
    ctx.service.dependents.require_none(ctx.tx, volume, Change.REPLACE)


@step
def fetch_backup(job: VolumeJob) -> None:
    stage_backup(job)


@step
def replace_disk(job: VolumeJob) -> None:
    require_no_dependents(job, Change.REPLACE)
    move_in_backup(job)
    with job.write() as (tx, volume):
        backup = BACKUPS.get(tx, volume.backup_id or "")
        metadata = volume.metadata | restored_metadata(backup)
        VOLUME_LIFECYCLE.settle(tx, volume, "available", metadata=metadata, **boot_fields(backup))


@step
def drop_staging_disk(job: VolumeJob) -> None:
    delete_temporary_snapshot(job.service, job.current(), job.id)


@operation(
    "volume.backup.restore.v1",
    VOLUME_LIFECYCLE,
    during="restoring-backup",
    failed="error_restoring",
    undo=drop_staging_disk,
)
def restore_backup_operation(job: VolumeJob) -> None:
    """The disk is replaced by one rename, so until then a failure leaves the volume as it was."""
    if failure := attempt(fetch_backup, job) or attempt(replace_disk, job):
        drop_staging_disk(job)
        fail_and_keep_usable(job, failure)
