"""The ledger's SQLite file.

Format 1 kept a JSON file for each record, and is converted at first use. Each call opens the file
anew, so that every process notices when it has been rebuilt.
"""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.host.file_locks import file_lock

T = TypeVar("T")

FORMAT = 2
_PAGE_BYTES = 4096
_BUSY_SECONDS = 60
_SCHEMA = f"""
    PRAGMA page_size = {_PAGE_BYTES};
    PRAGMA journal_mode = OFF;
    PRAGMA user_version = {FORMAT};
    CREATE TABLE records (key TEXT PRIMARY KEY, body BLOB NOT NULL);
"""
_PUT = "REPLACE INTO records VALUES (?, ?)"


class DamagedLedger(DriverError):
    def __init__(self, file: Path, reason: object) -> None:
        self.finding = f"The ledger {file} is damaged: {reason}."
        super().__init__(f"{self.finding} `skerry check --repair` rebuilds it.")


class LedgerFile(Generic[T]):
    """Records of one type, each under a key."""

    def __init__(self, directory: Path, kind: type[T], has_records: Callable[[], object]) -> None:
        """`has_records` tells from other files whether this one ought to exist."""
        self._has_records = has_records
        self.path = directory / "ledger.db"
        self._directory = directory
        self._decoder = msgspec.json.Decoder(kind)
        self._readable_at: tuple[int, ...] | None = None

    @property
    def exists(self) -> bool:
        return self.path.exists() or bool(self._format_1())

    def create_if_new(self) -> None:
        """Make the file if there has never been one."""
        if not self.path.exists():
            self._require_not_lost()
            self._create()

    def locked(self) -> AbstractContextManager[None]:
        """Keep others from making or replacing the file."""
        return file_lock(self._directory / "ledger.lock")

    def get(self, key: str) -> T | None:
        return next(iter(self._select("WHERE key = ?", key)), None)

    def all(self) -> list[T]:
        return self._select("ORDER BY key")

    def put(self, key: str, value: T) -> None:
        body = msgspec.json.encode(value)
        with self._opened() as database:
            stored = database.execute("SELECT body FROM records WHERE key = ?", [key]).fetchall()
            if stored != [(body,)]:
                database.commit()  # SQLite would not let a reader wait to become a writer.
                database.execute(_PUT, [key, body])

    def discard(self, key: str) -> None:
        with self._opened() as database:
            database.commit()
            database.execute("DELETE FROM records WHERE key = ?", [key])

    def require_readable(self) -> None:
        """Raise if the file is missing or truncated. It is asked for each pool every second.

        So it reads no record, and opens the file only if that has changed.
        """
        try:
            found = self.path.stat()
            stamp = (found.st_ino, found.st_size, found.st_ctime_ns)
        except OSError:
            stamp = None
        if stamp is None or stamp != self._readable_at:
            self.get("")
            self._readable_at = stamp

    def verify(self) -> None:
        """Read all of it, and raise if it is damaged."""
        self._require_not_lost()
        if self.exists:
            with self._opened() as database:
                if (verdict := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                    raise DamagedLedger(self.path, verdict.splitlines()[-1])
            self.all()

    def salvage(self) -> dict[str, T]:
        """Return the intact records of format 1. Nothing in a damaged SQLite file is trusted."""
        found = {}
        for file in () if self.path.exists() else self._format_1():
            with suppress(DamagedLedger):
                found[file.stem] = self._decode(file, file.read_bytes())
        return found

    def replace(self, records: Mapping[str, T]) -> None:
        """Replace the file in one step, and set the old files aside. The caller holds `locked`."""
        with files.building(self.path) as new:
            with self._translating_errors(), closing(sqlite3.connect(new)) as database, database:
                database.executescript(_SCHEMA)
                rows = [(key, msgspec.json.encode(value)) for key, value in records.items()]
                database.executemany(_PUT, rows)
            if self.path.exists():
                files.write(self.path.with_suffix(".damaged"), self.path.read_bytes())
            files.remove(self.path.with_name(f"{self.path.name}-journal"))
        for file in self._format_1():
            file.replace(file.with_suffix(".format-1"))

    def _select(self, clause: str, *values: str) -> list[T]:
        if not self.exists:
            self._require_not_lost()
            return []
        with self._opened() as database:
            rows = database.execute(f"SELECT body FROM records {clause}", values).fetchall()
        return [self._decode(self.path, body) for (body,) in rows]

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Yield a connection that has begun to read. Its last transaction is committed."""
        self.create_if_new()
        uri = f"{self.path.absolute().as_uri()}?mode=rw"
        with (
            self._translating_errors(),
            closing(sqlite3.connect(uri, _BUSY_SECONDS, uri=True)) as database,
            database,
        ):
            # The journal keeps its blocks, so that a change needs none from a full disk.
            database.executescript("PRAGMA journal_mode=PERSIST; PRAGMA synchronous=FULL; BEGIN")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            # SQLite takes an empty file for a new one, and fills a part of a page with zeros.
            if version < FORMAT or self.path.stat().st_size % _PAGE_BYTES:
                raise DamagedLedger(self.path, "it is cut off")
            if version > FORMAT:
                raise DriverError(f"The ledger {self.path} is from a later release of Skerry.")
            yield database

    def _require_not_lost(self) -> None:
        """Raise if the file is missing, and should not be.

        If it were taken for an empty ledger, a revocation or a delete would succeed and do nothing.
        """
        if self._has_records() and not self.exists:
            raise DamagedLedger(self.path, "it is missing")

    def _create(self) -> None:
        with self.locked():
            if not self.path.exists():
                self.replace({f.stem: self._decode(f, f.read_bytes()) for f in self._format_1()})

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise DamagedLedger(self.path, error) from None
            raise DriverError(f"The ledger {self.path} cannot be used: {error}.") from None

    def _decode(self, file: Path, body: bytes) -> T:
        try:
            return self._decoder.decode(body)
        except (ValueError, TypeError) as error:
            raise DamagedLedger(file, error) from None

    def _format_1(self) -> list[Path]:
        return [path for path in files.children(self._directory) if path.suffix == ".json"]
