"""Transactions on SQLite or PostgreSQL.

Writing transactions run one at a time on both databases. So the code inside one may read, check
and then write with no further locking, and a rule that it checks still holds when it commits.
"""

import itertools
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa

from skerry.core import schema
from skerry.core.clock import Clock
from skerry.core.postgresql import Postgresql
from skerry.core.prepared import Prepared
from skerry.core.sqlite import Sqlite

CHANNEL = "skerry"  # Of PostgreSQL's notifications.

_ENGINE_OPTIONS: dict[str, Any] = {
    "json_serializer": schema.to_json,
    "json_deserializer": msgspec.json.decode,
    "hide_parameters": True,  # They would put password hashes in the log.
    "pool_size": 16,
}


class Transaction:
    """One transaction. It begins at its first statement, so work before that holds no lock."""

    def __init__(self, begin: Callable[[], sa.Connection], clock: Clock) -> None:
        self._begin = begin
        self._clock = clock
        # Not `cached_property`, whose one lock would make every read wait for a writer.
        self._connection: sa.Connection | None = None
        self._now: datetime | None = None
        self._stamps = itertools.count()
        self.after_commit: list[Callable[[], object]] = []

    @property
    def connection(self) -> sa.Connection:
        if self._connection is None:
            self._connection = self._begin()
        return self._connection

    @property
    def now(self) -> datetime:
        if self._now is None:
            self._now = self._clock.now()
        return self._now

    def stamp(self) -> datetime:
        """Return a time later than the last, so that rows made together keep their order."""
        return self.now + timedelta(microseconds=next(self._stamps))

    def execute(
        self,
        statement: sa.Executable,
        parameters: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    ) -> sa.CursorResult[Any]:
        return self.connection.execute(statement, parameters)

    def run(self, statement: Prepared, values: Mapping[str, Any]) -> Sequence[Any]:
        return statement.run(self.connection, values)

    def announce(self, news: str) -> None:
        """Tell the other nodes of a cluster, once this commits."""
        self.execute(sa.select(sa.func.pg_notify(CHANNEL, news)))

    @contextmanager
    def rehearsal(self) -> Iterator["Transaction"]:
        """Yield a transaction within this one, of which nothing is kept and nothing follows."""
        savepoint = self.connection.begin_nested()
        try:
            yield Transaction(lambda: self.connection, self._clock)
        finally:
            savepoint.rollback()


class Database:
    def __init__(self, place: Path | str, clock: Clock) -> None:
        """`place` is an SQLite file or a PostgreSQL URL."""
        self.clock = clock
        self.is_local = isinstance(place, Path)  # Then a read waits for nothing but the disk.
        self._store: Sqlite | Postgresql = (
            Sqlite(place, _ENGINE_OPTIONS)
            if isinstance(place, Path)
            else Postgresql(place, _ENGINE_OPTIONS)
        )
        self.engine = self._store.engine
        self._committed = threading.Condition()
        self._commits = 0

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """Read from one snapshot."""
        with ExitStack() as stack:
            yield Transaction(lambda: stack.enter_context(self._store.reading()), self.clock)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Commit at the end of the block, or roll back if it raises."""
        with ExitStack() as stack:
            tx = Transaction(lambda: stack.enter_context(self._store.writing()), self.clock)
            yield tx
        for callback in tx.after_commit:
            callback()
        with self._committed:
            self._commits += 1
            self._committed.notify_all()

    def wait_until(self, condition: Callable[[Transaction], bool]) -> None:
        """Check after each commit of this process, and each second for those of others."""
        while True:
            commits = self._commits
            with self.read() as tx:
                if condition(tx):
                    return
            with self._committed:
                if commits == self._commits:
                    self._committed.wait(timeout=1)

    def own_connection(self) -> sa.Connection:
        """Return a connection on which each statement commits. End it with `invalidate`."""
        return self.engine.connect().execution_options(isolation_level="AUTOCOMMIT")

    def close(self) -> None:
        self._store.close()
