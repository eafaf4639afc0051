"""Transactions on SQLite or PostgreSQL.

Writing transactions run one at a time on both databases. So the code inside one may read, check
and then write with no further locking, and a rule that it checks still holds when it commits.
"""

import itertools
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import sqlalchemy as sa

from skerry.core.clock import Clock

CHANNEL = "skerry"  # Of PostgreSQL's notifications.

# A node that freezes while it holds the lock is cut off after a minute.
_POSTGRESQL_WRITE_LOCK = (
    "SELECT set_config('idle_in_transaction_session_timeout', '60s', true), "
    "pg_advisory_xact_lock(hashtext('skerry'))"
)
# Both ends give a connection up within seconds of the other's going, and its locks with it.
_POSTGRESQL_OPTIONS = {
    "connect_timeout": 10,
    "keepalives_idle": 2,
    "keepalives_interval": 1,
    "tcp_user_timeout": 6000,
    "options": "-c tcp_keepalives_idle=2 -c tcp_keepalives_interval=1 -c tcp_user_timeout=6000",
}
_ENGINE_OPTIONS: dict[str, Any] = {
    "json_serializer": lambda value: msgspec.json.encode(value).decode(),
    "json_deserializer": msgspec.json.decode,
    "hide_parameters": True,  # They would put password hashes in the log.
    "pool_size": 16,
}


class Transaction:
    """One transaction. It begins at its first statement, so work before that holds no lock."""

    def __init__(self, begin: Callable[[], sa.Connection], clock: Clock) -> None:
        self._begin = begin
        self._clock = clock
        self._stamps = itertools.count()
        self.after_commit: list[Callable[[], object]] = []

    @cached_property
    def connection(self) -> sa.Connection:
        return self._begin()

    @cached_property
    def now(self) -> datetime:
        return self._clock.now()

    def stamp(self) -> datetime:
        """Return a time later than the last, so that rows made together keep their order."""
        return self.now + timedelta(microseconds=next(self._stamps))

    def execute(
        self,
        statement: sa.Executable,
        parameters: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
    ) -> sa.CursorResult[Any]:
        return self.connection.execute(statement, parameters)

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
        self.engine = _sqlite(place) if isinstance(place, Path) else _postgresql(place)
        self._is_sqlite = self.engine.dialect.name == "sqlite"
        # Threads queue here in order. SQLite's own wait is a sleep, and is not fair.
        self._write_lock = threading.Lock()
        self._committed = threading.Condition()
        self._commits = 0

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """Read from one snapshot."""
        with ExitStack() as stack:
            yield Transaction(lambda: self._begin_reading(stack), self.clock)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Commit at the end of the block, or roll back if it raises."""
        with ExitStack() as stack:
            tx = Transaction(lambda: self._begin_writing(stack), self.clock)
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
        self.engine.dispose()

    def _begin_reading(self, stack: ExitStack) -> sa.Connection:
        connection = stack.enter_context(self.engine.connect())
        if self._is_sqlite:
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        return connection

    def _begin_writing(self, stack: ExitStack) -> sa.Connection:
        stack.enter_context(self._write_lock)
        connection = stack.enter_context(self.engine.begin())
        connection.exec_driver_sql("BEGIN IMMEDIATE" if self._is_sqlite else _POSTGRESQL_WRITE_LOCK)
        return connection


def _postgresql(url: str) -> sa.Engine:
    return sa.create_engine(
        sa.make_url(url).set(drivername="postgresql+psycopg"),
        pool_pre_ping=True,
        connect_args=_POSTGRESQL_OPTIONS,
        **_ENGINE_OPTIONS,
    )


def _sqlite(file: Path) -> sa.Engine:
    with suppress(FileExistsError):
        file.touch(mode=0o600, exist_ok=False)  # SQLite would let everyone read it.
    url = sa.URL.create("sqlite", database=str(file))
    engine = sa.create_engine(url, max_overflow=-1, **_ENGINE_OPTIONS)
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = "IMMEDIATE"  # For DBOS, which leaves BEGIN to the driver.
    for pragma in ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
