"""Finding a backup that can be read."""

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.volume.tables import BACKUPS, Backup


def get_available_backup(ctx: Context[object], backup_id: str) -> Backup:
    if (backup := ctx.owned(BACKUPS, backup_id)).status != "available":
        raise Invalid(f"Backup {backup.id} is {backup.status}, and must be available.")
    return backup
