"""Typed rows. A record's class declares its table's columns, and queries return that class."""

import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from msgspec import Struct, field, structs

from skerry.core import counters, schema
from skerry.core.counters import Charges
from skerry.core.database import Transaction
from skerry.core.errors import NotFound

Condition = sa.ColumnElement[bool]


def new_id() -> str:
    return str(uuid.uuid4())


def stable_id(name: str) -> str:
    """Give an id to something that has only a name."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


class Record(Struct, frozen=True, kw_only=True):
    """A row. `Table` sets the two times."""

    id: str = field(default_factory=new_id)
    created_at: datetime = datetime.min
    updated_at: datetime = datetime.min


class Owned(Record, frozen=True, kw_only=True):
    project_id: str


R = TypeVar("R", bound=Record)

TABLES: "list[Table[Any]]" = []  # All that have been declared.


class Table(Generic[R]):
    """The rows of one record class.

    `charges` says what a row uses. Every write moves the counters by the difference that it
    makes, so quota and capacity cannot drift from the rows.
    """

    def __init__(
        self,
        name: str,
        record: type[R],
        noun: str,
        *,
        indexes: Sequence[str] = (),
        unique: Sequence[str] = (),
        references: Mapping[str, str] | None = None,
        charges: Callable[[R], Charges] = lambda _: {},
    ) -> None:
        """Each index is column names between spaces. `references` maps columns to tables."""
        self.noun = noun
        self.charges = charges
        self._record = record
        references = references or {}
        self.sql = sa.Table(
            name,
            schema.metadata,
            *(schema.column(each.name, each.type) for each in structs.fields(record)),
            *(sa.ForeignKeyConstraint([key], [f"{to}.id"]) for key, to in references.items()),
            *(sa.UniqueConstraint(*names.split()) for names in unique),
            *(sa.Index(None, *names.split()) for names in (*indexes, *references)),
        )
        TABLES.append(self)
        self.c = self.sql.c
        by_id = self.c.id == sa.bindparam("wanted_id")
        self._select = sa.select(self.sql)
        self._select_by_id = self._select.where(by_id)
        self._insert = sa.insert(self.sql)
        self._update = sa.update(self.sql).where(by_id)
        self._delete = sa.delete(self.sql).where(by_id)

    def find(self, tx: Transaction, record_id: str) -> R | None:
        found = self._load(tx.execute(self._select_by_id, {"wanted_id": record_id}))
        return found[0] if found else None

    def get(self, tx: Transaction, record_id: str) -> R:
        if (record := self.find(tx, record_id)) is None:
            raise self.not_found(record_id)
        return record

    def all(self, tx: Transaction, *where: Condition, **equal: object) -> list[R]:
        """Return the matching rows, oldest first."""
        return self.query(tx, self.select(*where, **equal).order_by(self.c.created_at, self.c.id))

    def first(self, tx: Transaction, *where: Condition, **equal: object) -> R | None:
        """Return any one matching row."""
        found = self.query(tx, self.select(*where, **equal).limit(1))
        return found[0] if found else None

    def count(self, tx: Transaction, *where: Condition, **equal: object) -> int:
        statement = self.select(*where, **equal).with_only_columns(sa.func.count(self.c.id))
        return int(tx.execute(statement).scalar_one())

    def grouped(self, tx: Transaction, column: str, keys: Iterable[str]) -> dict[str, list[R]]:
        """Return the rows for each key in one query, so that a list costs the same as one row."""
        groups: dict[str, list[R]] = {key: [] for key in keys}
        for record in self.all(tx, self.c[column].in_(groups)) if groups else ():
            groups[getattr(record, column)].append(record)
        return groups

    def select(self, *where: Condition, **equal: object) -> sa.Select[Any]:
        return self._select.where(*where, *(self.c[key] == value for key, value in equal.items()))

    def query(self, tx: Transaction, statement: sa.Select[Any]) -> list[R]:
        return self._load(tx.execute(statement))

    def insert(self, tx: Transaction, record: R) -> R:
        now = tx.stamp()
        record = structs.replace(record, created_at=now, updated_at=now)
        tx.execute(self._insert, structs.asdict(record))
        counters.add(tx, counters.difference({}, self.charges(record)))
        return record

    def update(self, tx: Transaction, record: R, /, **changes: object) -> R:
        """Change a row. `record` must have been read in this transaction."""
        changes["updated_at"] = tx.stamp()
        changed = structs.replace(record, **changes)
        tx.execute(self._update, changes | {"wanted_id": record.id})
        counters.add(tx, counters.difference(self.charges(record), self.charges(changed)))
        return changed

    def delete(self, tx: Transaction, record: R) -> None:
        """Delete a row. `record` must have been read in this transaction."""
        tx.execute(self._delete, {"wanted_id": record.id})
        counters.add(tx, counters.difference(self.charges(record), {}))

    def delete_all(self, tx: Transaction, *where: Condition, **equal: object) -> None:
        for record in self.all(tx, *where, **equal):
            self.delete(tx, record)

    def not_found(self, reference: str) -> NotFound:
        return NotFound(f"{self.noun.capitalize()} {reference} could not be found.")

    def _load(self, rows: sa.CursorResult[Any]) -> list[R]:
        names = self._record.__struct_fields__
        return [self._record(**dict(zip(names, row, strict=True))) for row in rows]
