"""Letting the writes of several nodes overlap, with the same results as if they took turns.

A write holds PostgreSQL's one lock for a round trip for each statement. A rehearsal holds it for
one in all. The transaction first runs on a snapshot, with no lock, and each statement is noted with
its result. That is rolled back. Then the lock is taken, and all the statements are sent at once.

If each gives the result that it gave before, the code would have sent just these under the lock, so
they are committed. If not, another write has changed something that this one read.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

# A rehearsal waits for no row, so it cannot be part of a deadlock with the holder of the lock.
_BEGIN = (
    "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL lock_timeout = '1ms'; "
    "SET LOCAL idle_in_transaction_session_timeout = '60s'"
)


class Overtaken(Exception):
    """Nothing was written, and the work must be done again under the lock."""


@dataclass
class _Statement:
    sql: str
    parameters: Any
    result: object = None  # None if it failed, or was run for many rows.


class Rehearsal:
    def __init__(self) -> None:
        self.last_reads: dict[object, Callable[[], object]] = {}  # Made as the rehearsal ends.
        self._statements: list[_Statement] = []
        self._is_noting = True  # Only `unchecked` changes it: a transaction may begin in that.

    @contextmanager
    def running(self, connection: sa.Connection) -> Iterator[None]:
        """Note what the block does in a transaction that has just begun."""
        try:
            connection.exec_driver_sql(_BEGIN)
            sa.event.listen(connection, "before_cursor_execute", self._note_statement, named=True)
            sa.event.listen(connection, "after_cursor_execute", self._note_result, named=True)
            yield
            for read in self.last_reads.values():
                read()
        except sa.exc.DBAPIError as error:  # If no other write is the cause, it will come again.
            raise Overtaken from error

    @contextmanager
    def unchecked(self) -> Iterator[None]:
        """Leave out the block's statements. They must be reads whose results may go stale."""
        was_noting, self._is_noting = self._is_noting, False
        try:
            yield
        finally:
            self._is_noting = was_noting

    def perform(self, connection: sa.Connection, lock: str) -> Any:
        """Do it all again after the statement `lock`, and return that one's row."""
        if any(each.result is None for each in self._statements):
            raise Overtaken
        driver: Any = connection.connection.driver_connection
        try:
            driver.rollback()
            with driver.pipeline():
                locked = driver.execute(lock)
                cursors = [driver.execute(each.sql, each.parameters) for each in self._statements]
        except connection.dialect.loaded_dbapi.Error as error:
            raise Overtaken from error
        if [_result(each) for each in cursors] != [each.result for each in self._statements]:
            raise Overtaken
        return locked.fetchone()

    def _note_statement(self, statement: str, parameters: Any, **_: object) -> None:
        if self._is_noting:
            self._statements.append(_Statement(statement, deepcopy(parameters)))

    def _note_result(self, cursor: Any, executemany: bool, **_: object) -> None:
        if self._is_noting and not executemany:
            self._statements[-1].result = _result(cursor)


def _result(cursor: Any) -> object:
    """Return all that the server answered, and leave the rows for their reader."""
    answer = cursor.pgresult
    rows, columns = range(answer.ntuples), range(answer.nfields)
    return answer.command_status, [answer.get_value(r, c) for r in rows for c in columns]
