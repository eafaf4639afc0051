"""Statuses: which changes are legal, and what is recorded when an operation ends."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Generic, TypeVar

from skerry.core import events, messages
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, WrongStatus
from skerry.core.table import Condition, Owned, PreparedQuery, Table


class Resource(Owned, frozen=True, kw_only=True):
    """A row that stands for something outside the database."""

    status: str
    operation_id: str | None = None  # The one operation that may change it now.
    fault: str | None = None  # Why the last operation failed.
    prior_status: str | None = None  # The status before the last operation, if it was a stable one.

    @property
    def in_doubt(self) -> bool:
        """Whether the back end's state is uncertain, because a change is running or has failed."""
        return self.operation_id is not None or "error" in self.status


R = TypeVar("R", bound=Resource)


def is_held(table: Table[Any]) -> Condition:
    """Select the rows that an operation is working on.

    `IS NOT NULL` would make SQLite read every row and ignore the index.
    """
    return table.c.operation_id > ""


@cache
def held_rows(table: Table[Any]) -> PreparedQuery[Resource]:
    """They have no order, because with ORDER BY SQLite would read every row."""
    return table.prepare(is_held(table), ordered=False)


def first_held(records: Iterable[R | None]) -> R | None:
    """Return the first of these resources that an operation is working on."""
    return next((each for each in records if each and each.operation_id), None)


def action_of(operation_id: str) -> str:
    """Return "volume.create" for "volume.create.v1:UUID"."""
    return operation_id.rpartition(".v")[0]


class Lifecycle(Generic[R]):
    def __init__(self, table: Table[R], moves: Mapping[str, list[str]]) -> None:
        """`moves` maps each status to the statuses that may follow it."""
        self.table = table
        self._moves = {status: frozenset(after) for status, after in moves.items()}

    def require(self, record: R, status: str) -> None:
        """Refuse unless the record may move to `status`."""
        if status not in self._moves[record.status]:
            sources = " or ".join(each for each, after in self._moves.items() if status in after)
            raise WrongStatus(
                f"{self.table.noun.capitalize()} {record.id} is {record.status}, "
                f"and must be {sources} to become {status}."
            )

    def move(self, tx: Transaction, record: R, status: str, /, **changes: object) -> R:
        self.require(record, status)
        if changes.get("operation_id"):
            changes["prior_status"] = None if record.operation_id else record.status
        return self.table.update(tx, record, status=status, **changes)

    def reset(self, tx: Transaction, record: R, status: str) -> R:
        """Set any status, as an administrator may. A running operation stops at its next step."""
        if status.lower() not in self._moves:
            raise Invalid(f"The status must be one of {', '.join(self._moves)}, not '{status}'.")
        return self.table.update(tx, record, status=status.lower(), operation_id=None)

    def settle(self, tx: Transaction, record: R, status: str, /, **changes: object) -> R:
        """End the record's operation in success."""
        self._announce(tx, record, "end")
        return self.move(tx, record, status, operation_id=None, fault=None, **changes)

    def remove(self, tx: Transaction, record: R) -> None:
        """End the record's operation by deleting the row."""
        self._announce(tx, record, "end")
        self.table.delete(tx, record)

    def fail(self, tx: Transaction, record: R, status: str, reason: str) -> R:
        """End the record's operation in failure, and tell its owner why."""
        action = self._announce(tx, record, "error")
        messages.create(tx, action, self.table.noun, record, reason)
        return self.move(tx, record, status, operation_id=None, fault=reason)

    def refuse(self, tx: Transaction, record: R, reason: str) -> R:
        """End an operation that has changed nothing, and tell the record's owner why."""
        messages.create(tx, self._announce(tx, record, "error"), self.table.noun, record, reason)
        return self.table.update(tx, record, status=record.prior_status, operation_id=None)

    def mark_lost(self, tx: Transaction, record: R, service: str, **changes: object) -> None:
        """Put a resource whose node was removed in `error`.

        A resource that an operation holds is skipped, because that operation will fail it.
        """
        if not record.in_doubt:
            reason = f"The node that held the {self.table.noun} was removed. It can be deleted."
            messages.create(tx, f"{service}.write_off", self.table.noun, record, reason)
            self.table.update(tx, record, status="error", fault=reason, **changes)

    def take_back(self, tx: Transaction, record: R, status: str, /, **changes: object) -> R:
        """Set any status in a recovery. The operation that was running belongs to the past."""
        return self.table.update(tx, record, status=status, operation_id=None, **changes)

    def _announce(self, tx: Transaction, record: R, outcome: str) -> str:
        assert record.operation_id, "only an operation can be ended"
        action = action_of(record.operation_id)
        events.emit(tx, f"{action}.{outcome}", record, record.operation_id)
        return action
