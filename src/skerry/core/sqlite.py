"""SQLite: its connections, and the lock that lets one writer in at a time."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, cast

import sqlalchemy as sa

_WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
_PRAGMAS = ("busy_timeout=30000", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON")
_MOST_SPARE = 16
_BRIEF_INSTRUCTIONS = 10_000  # Of SQLite's virtual machine. Reading a wide row takes about 100.
_INSTRUCTIONS_AT_ONCE = 500


class NotBrief(Exception):
    """A read has used up its budget. It has changed nothing, and can be made again without one."""


class Budget:
    """The work that a brief read may still give to SQLite."""

    left = _BRIEF_INSTRUCTIONS

    def spend(self) -> bool:
        """Return whether to interrupt the query, as SQLite asks of a progress handler."""
        self.left -= _INSTRUCTIONS_AT_ONCE
        return self.left < 0


class Sqlite:
    def __init__(self, file: Path, options: Mapping[str, Any]) -> None:
        with suppress(FileExistsError):
            file.touch(mode=0o600, exist_ok=False)  # SQLite would let everyone read it.
        self.engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(file)),
            max_overflow=-1,
            pool_use_lifo=True,  # A commit empties the page cache of every other connection.
            connect_args={"factory": Connection, "cached_statements": 512},
            **options,
        )
        self._turn = threading.Lock()
        # Reused directly, since SQLAlchemy's pool takes longer than a read.
        self._spare: list[sa.Connection] = []
        sa.event.listen(self.engine, "connect", self._configure)

    @contextmanager
    def reading(self, budget: Budget | None = None) -> Iterator[sa.Connection]:
        try:
            connection = self._spare.pop()
        except IndexError:
            connection = self.engine.connect()
        driver = _driver(connection)
        try:
            run(connection, "BEGIN", {})
            if budget:
                driver.set_progress_handler(budget.spend, _INSTRUCTIONS_AT_ONCE)
            yield connection
        finally:
            if budget:
                driver.set_progress_handler(None, 0)
            if connection.in_transaction() or len(self._spare) >= _MOST_SPARE:
                connection.close()
            else:
                driver.rollback()
                self._spare.append(connection)
            if budget and budget.left < 0:
                raise NotBrief  # Whatever the reader has made of the interruption.

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self.engine.begin() as connection:
            run(connection, "BEGIN IMMEDIATE", {})
            yield connection

    def close(self) -> None:
        while self._spare:
            self._spare.pop().close()
        self.engine.dispose()

    def _configure(self, connection: "Connection", _record: object) -> None:
        connection.turn = self._turn
        connection.isolation_level = "IMMEDIATE"  # For DBOS, which leaves BEGIN to the driver.
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")


def run(connection: sa.Connection, sql: str, values: Mapping[str, Any]) -> list[Any]:
    """Run SQL directly on the driver's connection, and raise what SQLAlchemy would."""
    driver = _driver(connection)
    driver.before(sql)
    try:
        return driver.execute(sql, values).fetchall()
    except sqlite3.Error as error:
        raise sa.exc.DBAPIError.instance(sql, None, error, sqlite3.Error) from error


def _driver(connection: sa.Connection) -> "Connection":
    return cast("Connection", connection.connection.dbapi_connection)


class Connection(sqlite3.Connection):
    """A connection whose writers, DBOS's too, queue on a lock.

    SQLite's own wait for a writer is a sleep, and is not fair.
    """

    turn: threading.Lock
    has_turn = False

    def cursor(self, factory: object = None) -> "_Cursor":  # type: ignore[override]
        return super().cursor(_Cursor)

    def before(self, sql: str) -> None:
        if not self.has_turn and sql.startswith(_WRITES):
            self.has_turn = self.turn.acquire()

    def commit(self) -> None:
        try:
            super().commit()
        finally:
            self._end_turn()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._end_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        if self.has_turn:
            self.has_turn = False
            self.turn.release()


class _Cursor(sqlite3.Cursor):
    connection: Connection

    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        self.connection.before(sql)
        return super().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Any, /) -> Self:
        self.connection.before(sql)
        return super().executemany(sql, parameters)
