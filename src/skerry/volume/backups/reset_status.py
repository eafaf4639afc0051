"""Resetting a backup's status, as an administrator."""

from skerry.backup.lookup import finished_copies
from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid
from skerry.volume.tables import BACKUP_LIFECYCLE, BACKUPS


def reset_backup_status(ctx: Context[object], backup_id: str, status: str) -> None:
    """Refuse during an operation, which alone can release the source. A forced delete stops it."""
    backup = ctx.owned(BACKUPS, backup_id)
    if status.lower() not in ("available", "error"):
        raise Invalid(f"The status must be available or error, not '{status}'.")
    if backup.operation_id:
        raise Conflict(f"Backup {backup.id} is {backup.status}. That will finish or roll back.")
    if status.lower() == "available" and not finished_copies(ctx.tx, backup_id=backup.id):
        raise Invalid(f"The repository has no data of backup {backup.id}, so it is not available.")
    events.emit(ctx.tx, "volume.backup.reset_status.end", backup)
    BACKUP_LIFECYCLE.reset(ctx.tx, backup, status)
