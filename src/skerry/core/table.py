"""Typed rows. A record's class declares its table's columns, and queries return that class."""

import copy
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, Generic, TypeVar, cast

import msgspec
import sqlalchemy as sa
from msgspec import Struct, field, structs

from skerry.core import counters, row_cache, schema
from skerry.core.counters import Charges
from skerry.core.database import Transaction
from skerry.core.errors import NotFound
from skerry.core.json_columns import WholeRow, is_among
from skerry.core.prepared import Prepared

Condition = schema.Condition
Columns = str | tuple[str, ...]  # The name of one column, or the names of several.
_ColumnsByName = sa.ColumnCollection[str, sa.Column[Any]]
_Shape = tuple[tuple[str, type], ...]  # Column names, each with the type of the value wanted.


def new_id() -> str:
    return str(uuid.uuid4())


def stable_id(name: str) -> str:
    """Derive a UUID from a name, for something that has no stored id."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, name))


class Record(Struct, frozen=True, kw_only=True):
    """A row. `Table` sets `created_at` and `updated_at`."""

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

    Rows are chosen by conditions, or by `COLUMN=VALUE`, where a set of texts means any of them.
    A query that has only the second kind is built once, and is several times quicker. For
    conditions that many requests need, `prepare` gives the same.

    `cached` is for a table that seldom changes. Reading transactions then answer queries of the
    second kind from memory, so nothing may write to the table but these methods, and nobody may
    alter a list or a dictionary in its records.
    """

    def __init__(
        self,
        name: str,
        record: type[R],
        noun: str,
        *,
        indexes: Sequence[Columns] = (),
        unique: Sequence[Columns] = (),
        references: Mapping[str, str] | None = None,
        charges: Callable[[R], Charges] = lambda _: {},
        cached: bool = False,
    ) -> None:
        """`references` maps each column that is a foreign key to the table that it refers to."""
        self.noun = noun
        self.charges = charges
        self.record = record
        self._is_cached = cached
        references = references or {}
        self.sql = sa.Table(
            name,
            schema.metadata,
            *(schema.column(each.name, each.type) for each in structs.fields(record)),
            *(sa.ForeignKeyConstraint([key], [f"{to}.id"]) for key, to in references.items()),
            *(sa.UniqueConstraint(*_names(each)) for each in unique),
            *(sa.Index(None, *_names(each)) for each in (*indexes, *references)),
        )
        TABLES.append(self)
        self._decoder = msgspec.json.Decoder(record, strict=False)  # SQLite's booleans are numbers.
        self._read_from(self.sql)
        self._delete = Prepared(sa.delete(self.sql).where(self._by_id))
        self._storing = cache(self._build_store)

    def union(self, other: "Table[R]") -> "Table[R]":
        """Return a table with the rows of both, which is only for reading."""
        both, rows = copy.copy(self), sa.union_all(self.sql.select(), other.sql.select())
        both._is_cached = self._is_cached and other._is_cached
        both._read_from(rows.subquery(f"{self.sql.name}_and_{other.sql.name}"))
        return both

    def find(self, tx: Transaction, record_id: str) -> R | None:
        found = self._read(tx, self._select_by_id, {"wanted_id": record_id})
        return found[0] if found else None

    def get(self, tx: Transaction, record_id: str) -> R:
        if (record := self.find(tx, record_id)) is None:
            raise self.not_found(record_id)
        return record

    def all(self, tx: Transaction, *where: Condition, **equal: object) -> list[R]:
        """Return the matching rows, oldest first."""
        return self._matching(tx, where, equal, only_one=False)

    def first(self, tx: Transaction, *where: Condition, **equal: object) -> R | None:
        """Return any one matching row."""
        found = self._matching(tx, where, equal, only_one=True)
        return found[0] if found else None

    def count(self, tx: Transaction, *where: Condition, **equal: object) -> int:
        statement = self.select(*where, **equal).with_only_columns(sa.func.count(self.c.id))
        return int(tx.execute(statement).scalar_one())

    def grouped(self, tx: Transaction, column: str, keys: Iterable[str]) -> dict[str, list[R]]:
        """Return the rows for each key in one query, so that a list costs the same as one row."""
        groups: dict[str, list[R]] = {key: [] for key in keys}
        for record in self.all(tx, **{column: set(groups)}) if groups else ():
            groups[getattr(record, column)].append(record)
        return groups

    def select(self, *where: Condition, **equal: object) -> sa.Select[Any]:
        compared = (
            self.c[name].in_(value) if isinstance(value, set) else self.c[name] == value
            for name, value in equal.items()
        )
        return self._select.where(*where, *compared)

    def prepare(self, *where: Condition, ordered: bool = True) -> "PreparedQuery[R]":
        """Build a query once. Whatever varies in its conditions is an `sa.bindparam`.

        A list of values needs `is_among` or `|`, because `in_` would compile it at each run.
        """
        statement = self._finished(self.select(*where), False) if ordered else self.select(*where)
        return PreparedQuery(Prepared(statement), self._load)

    def query(self, tx: Transaction, statement: sa.Select[Any]) -> list[R]:
        """Run a statement that was built on the result of `select`."""
        return self._load(tx.execute(statement).all())

    def insert(self, tx: Transaction, record: R) -> R:
        now = tx.stamp()
        record = structs.replace(record, created_at=now, updated_at=now)
        self._write(tx, self._storing(None), self._checked(record))
        counters.add(tx, counters.difference({}, self.charges(record)))
        return record

    def update(self, tx: Transaction, record: R, /, **changes: object) -> R:
        """Change a row. `record` must have been read in this transaction."""
        changes["updated_at"] = tx.stamp()
        changed = structs.replace(record, **changes)
        self._checked(changed)
        self._write(tx, self._storing(tuple(changes)), changes | {"wanted_id": record.id})
        tx.changed.add(record.id)
        counters.add(tx, counters.difference(self.charges(record), self.charges(changed)))
        return changed

    def delete(self, tx: Transaction, record: R) -> None:
        """Delete a row. `record` must have been read in this transaction."""
        self._write(tx, self._delete, {"wanted_id": record.id})
        tx.changed.add(record.id)
        counters.add(tx, counters.difference(self.charges(record), {}))

    def delete_all(self, tx: Transaction, *where: Condition, **equal: object) -> None:
        for record in self.all(tx, *where, **equal):
            self.delete(tx, record)

    def not_found(self, reference: str) -> NotFound:
        error = NotFound(f"{self.noun.capitalize()} {reference} could not be found.")
        words = (word[0].upper() + word[1:] for word in self.noun.split())
        return error.named(f"{''.join(words)}NotFound")

    def _read_from(self, rows: sa.FromClause) -> None:
        self.c = cast("_ColumnsByName", rows.c)
        self._select = sa.select(WholeRow(self.c.id))
        self._by_id = self.c.id == sa.bindparam("wanted_id")
        self._select_by_id = Prepared(self._select.where(self._by_id))
        self._selecting = cache(self._build_select)

    def _matching(
        self,
        tx: Transaction,
        where: Sequence[Condition],
        equal: Mapping[str, object],
        *,
        only_one: bool,
    ) -> list[R]:
        if where:
            return self.query(tx, self._finished(self.select(*where, **equal), only_one))
        equal = {name: _simplest(value) for name, value in equal.items()}
        shape: _Shape = tuple([(name, type(value)) for name, value in equal.items()])
        return self._read(tx, self._selecting(shape, only_one), equal)

    def _read(self, tx: Transaction, statement: Prepared, values: Mapping[str, object]) -> list[R]:
        if not (self._is_cached and (generation := tx.generation)):
            return self._load(tx.run(statement, values))
        query = (statement, *[frozenset(x) if type(x) is set else x for x in values.values()])
        if (records := generation.results.get(query)) is None:
            records = self._load(rows := tx.run(statement, values))
            generation.keep(query, records, sum(len(row[0]) for row in rows))
        return list(records)

    def _write(self, tx: Transaction, statement: Prepared, values: Mapping[str, object]) -> None:
        tx.run(statement, values)
        if self._is_cached:
            row_cache.start_generation(tx.connection)

    def _finished(self, statement: sa.Select[Any], only_one: bool) -> sa.Select[Any]:
        return statement.limit(1) if only_one else statement.order_by(self.c.created_at, self.c.id)

    def _build_select(self, shape: _Shape, only_one: bool) -> Prepared:
        def compared(name: str, kind: type) -> Condition:
            if kind is set:
                return is_among(self.c[name], name)
            return self.c[name] == (None if kind is type(None) else sa.bindparam(name))

        statement = self._select.where(*(compared(*each) for each in shape))
        return Prepared(self._finished(statement, only_one))

    def _build_store(self, changed: tuple[str, ...] | None) -> Prepared:
        """Build the statement that updates these columns, or with None inserts a row."""
        values: dict[str, Any] = {name: sa.bindparam(name) for name in changed or self.c.keys()}
        statement = sa.update(self.sql).where(self._by_id) if changed else sa.insert(self.sql)
        return Prepared(statement.values(values))

    def _checked(self, record: R) -> dict[str, Any]:
        """Refuse a value of the wrong type now, because the row could not be read back later."""
        values = structs.asdict(record)
        msgspec.convert(values, self.record)
        return values

    def _load(self, rows: Sequence[Any]) -> list[R]:
        if len(rows) == 1:
            return [self._decoder.decode(rows[0][0])]
        return self._decoder.decode_lines("\n".join([row[0] for row in rows]))


class PreparedQuery(Generic[R]):
    """What `Table.prepare` returns. Its methods take the values of the query's parameters."""

    def __init__(self, statement: Prepared, load: Callable[[Sequence[Any]], list[R]]) -> None:
        self._statement = statement
        self._load = load

    def all(self, tx: Transaction, **values: object) -> list[R]:
        """Return the matching rows, oldest first if the query is ordered."""
        return self._load(tx.run(self._statement, values))

    def first(self, tx: Transaction, **values: object) -> R | None:
        found = self.all(tx, **values)
        return found[0] if found else None


def _simplest(wanted: object) -> object:
    """Turn a set of one text into that text, which the database finds with less work."""
    return next(iter(wanted)) if isinstance(wanted, set) and len(wanted) == 1 else wanted


def _names(columns: Columns) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else columns
