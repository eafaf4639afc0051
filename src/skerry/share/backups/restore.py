"""Restoring a backup to its share, or to another.

The files are first read into a working copy, so the share is as it was until all have arrived.
"""

from skerry.backup.fetch import open_tree
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid, translate_error
from skerry.core.operations import Superseded, attempt, operation, step
from skerry.share.backups.steps import drop_working_copy, working_on
from skerry.share.jobs import ShareJob
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_changeable_share, require_one_instance
from skerry.share.tables import BACKUP_LIFECYCLE, BACKUPS, SHARE_LIFECYCLE, SHARES, Share


def restore_backup(ctx: Context[ShareService], backup_id: str, share_id: str | None) -> Share:
    backup = ctx.owned(BACKUPS, backup_id)
    BACKUP_LIFECYCLE.move(ctx.tx, backup, "restoring")
    with ctx.as_owner(backup) as owner:
        share = get_changeable_share(owner, share_id or backup.share_id)
    if share.size < backup.size:
        raise Invalid(f"Share {share.id} has {share.size} GiB, and the backup {backup.size}.")
    with translate_error(Conflict, Invalid):
        require_one_instance(ctx, share)
    ctx.service.dependents.require_none(ctx.tx, share, Change.REPLACE)
    return ctx.service.engine.start(
        ctx.tx, restore_backup_operation, share, source_backup_id=backup.id
    )


def _undo(job: ShareJob) -> None:
    free_backup(job)
    drop_working_copy(job)


@operation(
    "share.backup.restore.v1",
    SHARE_LIFECYCLE,
    during="backup_restoring",
    failed="backup_restoring_error",
    undo=_undo,
)
def restore_backup_operation(job: ShareJob) -> None:
    if reason := attempt(stage_files, job):
        attempt(drop_working_copy, job)
        give_up(job, reason)
        return
    replace_files(job)
    drop_working_copy(job)
    finish(job)


@step
def stage_files(job: ShareJob) -> None:
    backup_id = job.current().source_backup_id or ""
    with (
        working_on(job) as (driver, instance),
        open_tree(job.service.backups, job, backup_id) as tree,
    ):
        try:
            driver.stage_restore(instance.share, tree, instance.server)
            job.current()
        except Superseded:  # No later step will run.
            driver.drop_working_copy(instance.share, instance.server)
            raise


@step
def replace_files(job: ShareJob) -> None:
    with working_on(job) as (driver, instance):
        driver.finish_restore(instance.share, instance.server)


@step
def finish(job: ShareJob) -> None:
    with job.write() as (tx, share):
        _mark_backup_available(tx, share, was_restored=True)
        SHARE_LIFECYCLE.settle(tx, share, "available")


@step
def give_up(job: ShareJob, reason: str) -> None:
    with job.write() as (tx, share):
        _mark_backup_available(tx, share)
        share = SHARE_LIFECYCLE.refuse(tx, share, f"{reason} The share is as it was.")
        SHARES.update(tx, share, source_backup_id=None)


@step
def free_backup(job: ShareJob) -> None:
    with job.write() as (tx, share):
        _mark_backup_available(tx, share)


def _mark_backup_available(tx: Transaction, share: Share, **changes: object) -> None:
    for backup in BACKUPS.all(tx, id=share.source_backup_id, status="restoring"):
        BACKUP_LIFECYCLE.move(tx, backup, "available", **changes)
