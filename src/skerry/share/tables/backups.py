"""Backups of shares. The repository knows each by its id."""

from skerry.core.counters import Charges
from skerry.core.lifecycle import Resource
from skerry.core.table import Table
from skerry.share.tables.charges import quota_charges


class ShareBackup(Resource, frozen=True, kw_only=True):
    share_id: str
    user_id: str
    type_id: str
    name: str | None
    description: str | None
    size: int
    zone: str | None
    is_live: bool = False  # It is read from the share itself, and not from a snapshot.
    was_restored: bool = False


def _charges(backup: ShareBackup) -> Charges:
    return quota_charges(backup, {"backups": 1, "backup_gigabytes": backup.size})


BACKUPS = Table(
    "share_backups",
    ShareBackup,
    "share backup",
    indexes=[("project_id", "created_at", "id"), "operation_id"],
    references={"share_id": "shares"},
    charges=_charges,
)
