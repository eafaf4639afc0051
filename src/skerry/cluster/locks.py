"""Locks between nodes, as PostgreSQL's advisory locks on one connection.

They end with that connection. PostgreSQL closes it once it has been idle for the node timeout, so
a node that is dead, cut off or frozen blocks the others no longer than it counts as up. A node
that finds its connection gone takes its locks again. Work under one that another node has taken
meanwhile can write nothing, and its step is run again.
"""

import logging
import threading
import time
from collections import Counter
from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.exc import OperationalError

from skerry.core.database import Database
from skerry.core.locks import ResourceLocks

log = logging.getLogger(__name__)

_TAKE = sa.text("SELECT pg_try_advisory_lock(hashtextextended(:key, 0))")
_GIVE = sa.text("SELECT pg_advisory_unlock(hashtextextended(:key, 0))")
_IDLE = sa.text("SELECT set_config('idle_session_timeout', :milliseconds, false)")


class _ThreadKeys(threading.local):
    """The keys that a thread holds, each as often as it has taken it."""

    def __init__(self) -> None:
        self.keys: Counter[str] = Counter()


class ClusterLocks(ResourceLocks):
    def __init__(self, db: Database, timeout: float) -> None:
        super().__init__()
        self._db = db
        self._idle = {"milliseconds": str(round(timeout * 1000))}
        self._turn = threading.Lock()
        self._connection: sa.Connection | None = None
        self._held: set[str] = set()
        self._pause = timeout / 3
        self._was_connected = False
        self._shy_until = 0.0
        self._lost: dict[str, float] = {}  # When each was found to be another node's.
        self._own = _ThreadKeys()

    def take(self, key: str) -> bool:
        """Hold a key for the whole node, if no other has it."""
        with self._turn:
            connection = self._connection or self._connect()
            if key in self._held:
                return key not in self._lost
            if time.monotonic() < self._shy_until:
                return False
            with suppress(OperationalError):  # Connecting again will tell if the database is away.
                if self._execute(connection, _TAKE, {"key": key}):
                    self._held.add(key)
                    return True
            return False

    def seconds_lost(self, key: str) -> float:
        """Return for how long another node has had a key that this one took first."""
        return time.monotonic() - since if (since := self._lost.get(key)) else 0

    def require_held(self) -> None:
        """Raise as for a lost connection, if this node has lost a lock that the thread holds."""
        if self._own.keys:
            self.keep_alive()
            if lost := self._own.keys.keys() & self._lost.keys():
                reason = ConnectionError(f"another node has taken the lock of {min(lost)}")
                raise OperationalError(None, None, reason)

    def keep_alive(self) -> None:
        with self._turn:
            if self._connection:
                with suppress(OperationalError):
                    self._execute(self._connection, _IDLE, self._idle)
            self._take_back(self._connection or self._connect(), list(self._lost))

    def close(self) -> None:
        if self._connection:
            self._connection.invalidate()
            self._connection = None

    def _acquire(self, lock: threading.RLock, key: str, seconds: float) -> bool:
        if not super()._acquire(lock, key, seconds):
            return False
        is_taken = False
        try:
            if is_taken := key in self._own.keys or self.take(key):
                self._own.keys[key] += 1
        finally:
            if not is_taken:
                lock.release()
        return is_taken

    def _release(self, lock: threading.RLock, key: str) -> None:
        try:
            self._own.keys -= Counter([key])
            if key not in self._own.keys:
                self._give(key)
        finally:
            lock.release()

    def _give(self, key: str) -> None:
        with self._turn:
            self._held.discard(key)
            if self._lost.pop(key, None) is None and self._connection:
                with suppress(OperationalError):  # The lock has gone with the connection.
                    self._execute(self._connection, _GIVE, {"key": key})

    def _connect(self) -> sa.Connection:
        """Connect. After a restart of PostgreSQL, every node gets time to take its locks again."""
        self._connection = connection = self._db.own_connection()
        self._shy_until = time.monotonic() + self._pause * self._was_connected
        self._was_connected = True
        self._execute(connection, _IDLE, self._idle)
        self._take_back(connection, list(self._held))
        return connection

    def _take_back(self, connection: sa.Connection, keys: list[str]) -> None:
        for key in keys:
            if self._execute(connection, _TAKE, {"key": key}):
                self._lost.pop(key, None)
            elif key not in self._lost:
                log.error("This node has lost the lock of %s to another.", key)
                self._lost[key] = time.monotonic()

    def _execute(
        self, connection: sa.Connection, statement: sa.TextClause, parameters: dict[str, str]
    ) -> bool:
        try:
            return bool(connection.execute(statement, parameters).scalar())
        except sa.exc.DBAPIError as error:
            self.close()
            raise OperationalError(None, None, error.orig or error) from None
