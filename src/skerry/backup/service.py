"""What the users of the repository work with."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from skerry.backup.repositories.protocol import Repository
from skerry.core.database import Database
from skerry.core.locks import KeyedLock


@dataclass(frozen=True)
class BackupService:
    db: Database
    node: str
    repository: Repository
    scratch: Path  # It is emptied at start-up.
    write_records: Callable[[Path], None]  # Fills a directory with the cloud's records.
    locks: KeyedLock = field(default_factory=KeyedLock)
