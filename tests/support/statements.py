"""What SQLite is asked to do, by Skerry and by DBOS."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest.mock import patch

from skerry.core import sqlite


@dataclass
class Work:
    statements: list[str] = field(default_factory=list)
    commits: int = 0  # That changed a row. DBOS also sweeps each second, and finds nothing.
    instructions: int = 0  # Of SQLite's virtual machine, so they grow with the rows visited.


@contextmanager
def overheard(listener):
    """Give a listener each statement of this process, with its connection, before it runs."""
    before = sqlite.Connection.before

    def telling(connection, statement):
        listener(connection, statement)
        before(connection, statement)

    with patch.object(sqlite.Connection, "before", telling):
        yield


@contextmanager
def watched():
    """Yield the work, as it is done."""
    work, commit = Work(), sqlite.Connection.commit
    changes_before = {}  # By connection, at the start of its transaction.

    def count_instruction():
        work.instructions += 1

    def note(connection, statement):
        work.statements.append(statement)
        if not connection.has_turn:
            changes_before[connection] = connection.total_changes
        connection.set_progress_handler(count_instruction, 1)

    def counting(connection):
        changes = connection.total_changes
        work.commits += changes > changes_before.pop(connection, changes)
        commit(connection)

    with overheard(note), patch.object(sqlite.Connection, "commit", counting):
        yield work
