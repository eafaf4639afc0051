"""Locks between nodes, as PostgreSQL's advisory locks on one connection.

They end with that connection. PostgreSQL closes it once it has been idle for the node timeout, so
a node that is dead, cut off or frozen blocks the others no longer than it counts as up.
"""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa
from sqlalchemy.exc import OperationalError

from skerry.core.database import Database
from skerry.core.locks import KeyedLock

_TAKE = sa.text("SELECT pg_try_advisory_lock(hashtextextended(:key, 0))")
_GIVE = sa.text("SELECT pg_advisory_unlock(hashtextextended(:key, 0))")
_IDLE = sa.text("SELECT set_config('idle_session_timeout', :milliseconds, false)")
_RETRY_SECONDS = 0.05


class ClusterLocks(KeyedLock):
    def __init__(self, db: Database, timeout: float) -> None:
        super().__init__()
        self._db = db
        self._idle = {"milliseconds": str(round(timeout * 1000))}
        self._turn = threading.Lock()
        self._connection: sa.Connection | None = None
        self._held: Counter[str] = Counter()
        self._pause = timeout / 3
        self._was_connected = False
        self._shy_until = 0.0

    @contextmanager
    def hold(self, key: str) -> Iterator[None]:
        with super().hold(key):
            while not self.take(key):
                time.sleep(_RETRY_SECONDS)
            try:
                yield
            finally:
                self._give(key)

    def take(self, key: str) -> bool:
        """Hold a key for the whole node, if no other has it."""
        with self._turn:
            connection = self._connection or self._connect()
            if key not in self._held and time.monotonic() < self._shy_until:
                return False
            with suppress(OperationalError):  # Connecting again will tell if the database is away.
                if self._execute(connection, _TAKE, {"key": key}):
                    self._held[key] += 1
                    return True
            return False

    def keep_alive(self) -> None:
        with self._turn:
            if self._connection:
                with suppress(OperationalError):
                    self._execute(self._connection, _IDLE, self._idle)
            if not self._connection:
                self._connect()

    def close(self) -> None:
        if self._connection:
            self._connection.invalidate()
            self._connection = None

    def _give(self, key: str) -> None:
        with self._turn:
            self._held -= Counter([key])
            if self._connection:
                with suppress(OperationalError):  # The lock has gone with the connection.
                    self._execute(self._connection, _GIVE, {"key": key})

    def _connect(self) -> sa.Connection:
        """After a restart of PostgreSQL, every node gets time to take back what it held."""
        self._connection = connection = self._db.own_connection()
        self._shy_until = time.monotonic() + self._pause * self._was_connected
        self._was_connected = True
        self._execute(connection, _IDLE, self._idle)
        for key in self._held.elements():
            self._execute(connection, _TAKE, {"key": key})
        return connection

    def _execute(
        self, connection: sa.Connection, statement: sa.TextClause, parameters: dict[str, str]
    ) -> bool:
        try:
            return bool(connection.execute(statement, parameters).scalar())
        except sa.exc.DBAPIError as error:
            self.close()
            raise OperationalError(None, None, error.orig or error) from None
