"""Making any list long, with copies of one of its rows. They have nothing on a back end."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from msgspec import structs

from skerry.core.database import Database
from skerry.core.table import TABLES, Table, new_id

Row = tuple[Table[Any], str]  # With its id.


def row_among(db: Database, items: Iterable[object]) -> Row | None:
    """Return the oldest row that the items of a list show, if they show any."""
    ids = {str(each.get("id")) for each in items if isinstance(each, dict)}
    with db.read() as tx:
        return next(((table, row.id) for table in TABLES for row in table.all(tx, id=ids)), None)


@contextmanager
def copied(db: Database, rows: Mapping[Table[Any], str], count: int) -> Iterator[None]:
    copies = {table: {new_id() for _ in range(count)} for table in rows}
    with db.write() as tx:
        for table, row_id in rows.items():
            model = table.get(tx, row_id)
            own = [name for name in _unique(table) if isinstance(getattr(model, name), str)]
            for each in copies[table]:
                table.insert(tx, structs.replace(model, **dict.fromkeys(own, each)))
    yield
    with db.write() as tx:
        for table, ids in copies.items():
            table.delete_all(tx, id=ids)


def _unique(table: Table[Any]) -> set[str]:
    """Return the columns in which the copies of a row must differ."""
    kinds = (sa.PrimaryKeyConstraint, sa.UniqueConstraint)
    keys = (each.columns for each in table.sql.constraints if isinstance(each, kinds))
    return {next((c.name for c in key if not c.foreign_keys), "id") for key in keys}
