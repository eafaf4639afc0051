"""Transactions on SQLite or PostgreSQL.

Writing transactions run one at a time on both databases. So the code inside one may read, check
and then write with no further locking, and a rule that it checks still holds when it commits.
A rehearsed one runs beside other nodes' writes, but commits only if that has made no difference.
"""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import sqlalchemy as sa

from skerry.core import schema, wakeups
from skerry.core.clock import Clock
from skerry.core.postgresql import Postgresql
from skerry.core.prepared import Prepared
from skerry.core.rehearsal import Overtaken, Rehearsal
from skerry.core.row_cache import Generation, RowCache
from skerry.core.sqlite import Budget, NotBrief, Sqlite

T = TypeVar("T")

CHANNEL = "skerry"  # The channel of PostgreSQL's notifications.

_ENGINE_OPTIONS: dict[str, Any] = {
    "json_serializer": schema.to_json,
    "json_deserializer": msgspec.json.decode,
    "hide_parameters": True,  # They would put password hashes in the log.
    "pool_size": 16,
}


class Transaction:
    """One transaction. It begins at its first statement, so earlier work holds no lock."""

    rehearsal: Rehearsal | None = None

    is_brief = False

    def __init__(self, begin: Callable[[], sa.Connection], clock: Clock) -> None:
        self._begin = begin
        self._clock = clock
        # Not `cached_property`, whose one lock would make every read wait for a writer.
        self._connection: sa.Connection | None = None
        self._now: datetime | None = None
        self._stamps = itertools.count()
        self.changed: set[str] = set()  # The ids of the rows that were updated or deleted.
        self.charged: set[str] = set()  # The scopes whose counters were changed.
        # These run after the commit, and must be quick.
        self.after_commit: list[Callable[[], object]] = []
        # These run after those, and may wait or call a driver.
        self.follow_ups: list[Callable[[], object]] = []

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

    @property
    def generation(self) -> Generation | None:
        """What is kept in memory. Only a transaction that cannot write may use it or add to it."""
        return None

    def refuse_brevity(self) -> None:
        """End a brief read with `NotBrief`, before work that its budget cannot count."""
        if self.is_brief:
            raise NotBrief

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
        """Send a notification to the other nodes of a cluster when this transaction commits."""
        self.execute(sa.select(sa.func.pg_notify(CHANNEL, news)))

    @contextmanager
    def dry_run(self) -> Iterator["Transaction"]:
        """Yield a nested transaction that is always rolled back, and whose callbacks never run."""
        savepoint = self.connection.begin_nested()
        try:
            yield Transaction(lambda: self.connection, self._clock)
        finally:
            savepoint.rollback()


class Read(Transaction):
    """A read-only transaction that sees one snapshot of the database.

    Every request makes one, and a generator with an `ExitStack` would cost as much as a query.
    """

    def __init__(
        self, connecting: AbstractContextManager[sa.Connection], clock: Clock, cache: RowCache
    ) -> None:
        super().__init__(connecting.__enter__, clock)
        self._connecting = connecting
        self._cache = cache
        self._generation: Generation | None = None

    def __enter__(self) -> Transaction:
        return self

    def __exit__(self, *error: Any) -> None:
        if self._connection is not None:
            self._connecting.__exit__(*error)

    @property
    def generation(self) -> Generation:
        if self._generation is None:
            self._generation = self._cache.generation_in(self.connection)
        return self._generation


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
        self._cache = RowCache()
        self.before_write: list[Callable[[], object]] = []  # Each may raise to refuse the write.

    def read(self) -> Read:
        return Read(self._store.reading(), self.clock, self._cache)

    def read_briefly(self) -> Read:
        """Read a local database. After about a hundred rows, this gives up with `NotBrief`."""
        assert isinstance(self._store, Sqlite)
        read = Read(self._store.reading(Budget()), self.clock, self._cache)
        read.is_brief = True
        return read

    def write(self, *, follow_up: bool = True) -> AbstractContextManager[Transaction]:
        """Yield a transaction that commits at the end of the block, or rolls back if that raises.

        If `follow_up` is false, the caller must run the transaction's `follow_ups` itself.
        """
        return self._write(self._store.writing(), None, follow_up=follow_up)

    def write_repeatable(self, work: Callable[[AbstractContextManager[Transaction]], T]) -> T:
        """Give a writing transaction to work that changes nothing else, and so may be done twice.

        While nodes compete for the lock, it is rehearsed. The caller must run its `follow_ups`.
        """
        if isinstance(store := self._store, Postgresql) and store.is_contended:
            rehearsal = Rehearsal()
            with suppress(Overtaken):
                return work(self._write(store.rehearsing(rehearsal), rehearsal, follow_up=False))
        return work(self.write(follow_up=False))

    @contextmanager
    def _write(
        self,
        connecting: AbstractContextManager[sa.Connection],
        rehearsal: Rehearsal | None,
        *,
        follow_up: bool,
    ) -> Iterator[Transaction]:
        for check in self.before_write:
            check()
        with ExitStack() as stack:
            tx = Transaction(lambda: stack.enter_context(connecting), self.clock)
            tx.rehearsal = rehearsal
            yield tx
        wakeups.notify(*tx.changed)
        for callback in (*tx.after_commit, *(tx.follow_ups if follow_up else ())):
            callback()

    def own_connection(self) -> sa.Connection:
        """Return a connection on which each statement commits. End it with `invalidate`."""
        return self.engine.connect().execution_options(isolation_level="AUTOCOMMIT")

    def retrying_engine(self) -> AbstractContextManager[sa.Engine]:
        """Yield an SQLAlchemy engine that keeps trying to connect while the database is away."""
        store = self._store
        return (
            store.retrying_engine() if isinstance(store, Postgresql) else nullcontext(self.engine)
        )

    def verify(self) -> None:
        """Refuse a database that Skerry could not work with."""
        if isinstance(self._store, Postgresql):
            self._store.verify()

    def close(self) -> None:
        self._store.close()


def is_outage(error: Exception) -> bool:
    """Say whether the database is away, full or busy, so that the same work may succeed later."""
    if not isinstance(error, sa.exc.DBAPIError):
        return isinstance(error, sa.exc.TimeoutError)
    code = getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", "")
    is_statement_at_fault = code.startswith(("54", "SQLITE_ERROR"))
    is_operational = isinstance(error, sa.exc.OperationalError) and not is_statement_at_fault
    return is_operational or error.connection_invalidated
