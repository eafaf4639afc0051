"""Changing and deleting a backup's row. The repository frees its space afterwards."""

from skerry.backup.discard import discard
from skerry.core import events
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.share.backups.create import free_share
from skerry.share.service import ShareService
from skerry.share.tables import BACKUP_LIFECYCLE, BACKUPS, ShareBackup
from skerry.storage.name_fields import NameChanges


def update_backup(ctx: Context[ShareService], backup_id: str, body: NameChanges) -> ShareBackup:
    backup = ctx.owned(BACKUPS, backup_id)
    events.emit(ctx.tx, "share.backup.update.end", backup)
    return BACKUPS.update(ctx.tx, backup, **body.changes)


def reset_backup(ctx: Context[ShareService], backup_id: str, status: str) -> None:
    free_share(ctx.tx, backup := ctx.owned(BACKUPS, backup_id))
    BACKUP_LIFECYCLE.reset(ctx.tx, backup, status)


def delete_backup(ctx: Context[ShareService], backup_id: str) -> None:
    BACKUP_LIFECYCLE.require(backup := ctx.owned(BACKUPS, backup_id), "deleting")
    ctx.service.dependents.require_none(ctx.tx, backup, Change.DELETE)
    discard(ctx.tx, backup.id)
    events.emit(ctx.tx, "share.backup.delete.end", backup)
    BACKUPS.delete(ctx.tx, backup)
