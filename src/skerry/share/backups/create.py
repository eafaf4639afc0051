"""Backing up a share. It is `backup_creating` meanwhile, and its clients notice nothing."""

from skerry.backup.discard import discard
from skerry.backup.store import store
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, as_invalid
from skerry.core.fields import Flag, Name, boolean
from skerry.core.operations import operation, step
from skerry.share.backups.steps import drop_working_copy, working_on
from skerry.share.jobs import BackupJob
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_changeable_share, require_reachable
from skerry.share.tables import (
    BACKUP_LIFECYCLE,
    BACKUPS,
    REPLICAS,
    SHARE_LIFECYCLE,
    SHARES,
    SNAPSHOTS,
    Share,
    ShareBackup,
)
from skerry.storage.name_fields import Described

BACKUP_TYPE = "restic"


class NewBackup(Described, kw_only=True):
    share_id: str
    backup_options: dict[Name, Flag] | None = None


def create_backup(ctx: Context[ShareService], new: NewBackup) -> ShareBackup:
    with as_invalid():
        share = get_changeable_share(ctx, new.share_id)
    options = _parse_options(new.backup_options or {})
    SHARE_LIFECYCLE.require(share, "backup_creating")
    if "force" not in options:
        _require_no_copies(ctx.tx, share)
    backup = ShareBackup(
        project_id=share.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        share_id=share.id,
        type_id=share.type_id,
        name=new.name_and_description[0],
        description=new.name_and_description[1],
        size=share.size,
        zone=share.zone,
        is_live="live" in options,
    )
    ctx.service.quota.admit(ctx.tx, BACKUPS.charges(backup))
    require_reachable(ctx, share)
    SHARE_LIFECYCLE.move(ctx.tx, share, "backup_creating")
    return ctx.service.engine.create(ctx.tx, create_backup_operation, backup)


def free_share(tx: Transaction, backup: ShareBackup) -> None:
    """Make a share available again, as the operation of its backup ends."""
    share = SHARES.get(tx, backup.share_id)
    if backup.operation_id and share.status == "backup_creating":
        SHARE_LIFECYCLE.move(tx, share, "available")


def _parse_options(options: dict[str, Flag]) -> set[str]:
    """Return those that are switched on."""
    flags = dict(options)
    if (kind := flags.pop("backup_type", BACKUP_TYPE)) != BACKUP_TYPE:
        raise Invalid(f"The only backup_type is '{BACKUP_TYPE}', and not '{kind}'.")
    for name in flags.keys() - {"force", "live"}:
        raise Invalid(f"There is no backup option '{name}'. The options are force and live.")
    return {name for name, value in flags.items() if boolean(value, name)}


def _require_no_copies(tx: Transaction, share: Share) -> None:
    """Manila refuses here, so its clients expect that."""
    for table in (SNAPSHOTS, REPLICAS):
        if table.first(tx, share_id=share.id):
            raise Invalid(
                f"Share {share.id} has a {table.noun}, which its backup would not hold. "
                "Pass the backup option force=true to back up the share alone."
            )


def _undo(job: BackupJob) -> None:
    abandon(job)
    drop_working_copy(job)


@operation(
    "share.backup.create.v1", BACKUP_LIFECYCLE, during="creating", failed="error", undo=_undo
)
def create_backup_operation(job: BackupJob) -> None:
    copy_to_repository(job)


@step
def copy_to_repository(job: BackupJob) -> None:
    backup = job.current()
    with (
        working_on(job) as (driver, instance),
        driver.open_backup(instance.share, instance.server, live=backup.is_live) as content,
    ):
        store(job.service.backups, job, "share", backup.share_id, content)
    with job.write() as (tx, backup):
        free_share(tx, backup)
        BACKUP_LIFECYCLE.settle(tx, backup, "available")


@step
def abandon(job: BackupJob) -> None:
    with job.write() as (tx, backup):
        discard(tx, backup.id)
        free_share(tx, backup)
