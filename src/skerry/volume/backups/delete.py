"""Deleting a backup. The repository frees its space later."""

from skerry.backup.discard import discard
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.operations import operation, step
from skerry.volume.backups.steps import drop_snapshot
from skerry.volume.jobs import BackupJob
from skerry.volume.service import VolumeService
from skerry.volume.tables import BACKUP_LIFECYCLE, BACKUPS


def delete_backup(ctx: Context[VolumeService], backup_id: str, *, force: bool = False) -> None:
    """With `force`, a backup that is still being made is stopped."""
    backup = ctx.owned(BACKUPS, backup_id)
    ctx.service.dependents.require_none(ctx.tx, backup, Change.DELETE)
    if force:
        backup = BACKUP_LIFECYCLE.reset(ctx.tx, backup, "error")
    ctx.service.engine.start(ctx.tx, delete_backup_operation, backup)


@operation("volume.backup.delete.v1", BACKUP_LIFECYCLE, during="deleting", failed="error_deleting")
def delete_backup_operation(job: BackupJob) -> None:
    drop_snapshot(job)
    remove_with_data(job)


@step
def remove_with_data(job: BackupJob) -> None:
    with job.write() as (tx, backup):
        discard(tx, backup.id)
        BACKUP_LIFECYCLE.remove(tx, backup)
