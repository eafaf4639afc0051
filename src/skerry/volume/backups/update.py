"""Changing a backup's name, description or metadata."""

from typing import Annotated

from msgspec import UNSET, UnsetType

from skerry.core import events
from skerry.core.context import Context
from skerry.http.microversions import versioned
from skerry.storage.name_fields import NameChanges
from skerry.volume import microversions as mv
from skerry.volume.metadata import Metadata
from skerry.volume.tables import BACKUPS, Backup


class BackupChanges(NameChanges, kw_only=True):
    metadata: Annotated[Metadata | UnsetType, versioned(since=mv.BACKUP_METADATA)] = UNSET


def update_backup(ctx: Context[object], backup_id: str, request: BackupChanges) -> Backup:
    events.emit(ctx.tx, "volume.backup.update.end", backup := ctx.owned(BACKUPS, backup_id))
    return BACKUPS.update(ctx.tx, backup, **request.changes)
