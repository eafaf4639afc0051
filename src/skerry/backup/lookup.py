"""Finding what the repository holds for a backup."""

from skerry.backup import activities
from skerry.backup.tables import COPIES, Copy
from skerry.core.database import Transaction
from skerry.core.errors import NotFound


def finished_copies(tx: Transaction, **equal: object) -> list[Copy]:
    """Return the copies that are whole and still wanted, oldest first."""
    return COPIES.all(tx, COPIES.c.snapshot.is_not(None), is_discarded=False, **equal)


def get_copy(tx: Transaction, backup_id: str) -> Copy:
    if not (found := finished_copies(tx, backup_id=backup_id)):
        raise NotFound(f"The repository holds nothing for backup {backup_id}.")
    return found[0]


def percents(tx: Transaction, action: str) -> dict[str | None, int]:
    """Return how far each running "backup" or "restore" has come, by the id of the backup."""
    return {each.backup_id: each.percent for each in activities.running(tx, action=action)}
