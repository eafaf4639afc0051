"""What the users of the repository work with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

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

    @contextmanager
    def scratch_directory(self, name: str) -> Iterator[Path]:
        """Yield an empty private directory of this name, which is removed afterwards."""
        self.scratch.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=self.scratch) as parent:
            (directory := Path(parent, name)).mkdir()
            yield directory
