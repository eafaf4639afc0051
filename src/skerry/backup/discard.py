"""Deleting a backup. The row is marked at once, and `prune.py` frees the space afterwards."""

from collections.abc import Iterable

from skerry.backup.tables import COPIES, Copy
from skerry.core.database import Transaction


def discard(tx: Transaction, backup_id: str) -> None:
    """Give up all that the repository holds for a backup, if it holds anything."""
    discard_copies(tx, COPIES.all(tx, backup_id=backup_id))


def discard_copies(tx: Transaction, copies: Iterable[Copy]) -> None:
    for copy in copies:
        COPIES.update(tx, copy, is_discarded=True)
