"""Many rows, quickly. They have nothing on a back end."""

from contextlib import contextmanager

import sqlalchemy as sa
from msgspec import structs

from skerry.core.table import TABLES, new_id


def multiply(db, table, model_id, copies):
    """Store rows like this one, each named by its id, and return the id of the middle one."""
    with db.write() as tx:
        model, ids = table.get(tx, model_id), [new_id() for _ in range(copies)]
        for each in ids:
            own = dict.fromkeys({"id", "name", "instance_id"} & {*table.c.keys()}, each)
            table.insert(tx, structs.replace(model, **own))
    return ids[copies // 2]


def items_of(document):
    """Return the items of a reply that is a list, and nothing for any other."""
    parts = [part for key, part in document.items() if not key.endswith("links")]
    return next((part for part in parts if isinstance(part, list)), [])


def row_among(db, items):
    """Return the table and the id of the newest row that a list shows, if it shows any."""
    ids = {str(each.get("id")) for each in items if isinstance(each, dict)}
    with db.read() as tx:
        found = ((table, table.all(tx, id=ids)) for table in TABLES)
        return next(((table, rows[-1].id) for table, rows in found if rows), None)


@contextmanager
def copied(db, id_by_table, count):
    """Keep copies of a row of each table, whatever that table is, until the block ends."""
    copies = {table: {new_id() for _ in range(count)} for table in id_by_table}
    with db.write() as tx:
        for table, row_id in id_by_table.items():
            model = table.get(tx, row_id)
            own = [name for name in _unique(table) if isinstance(getattr(model, name), str)]
            for each in copies[table]:
                table.insert(tx, structs.replace(model, **dict.fromkeys(own, each)))
    yield
    with db.write() as tx:
        for table, ids in copies.items():
            table.delete_all(tx, id=ids)


def _unique(table):
    """Return the columns in which the copies of a row must differ."""
    kinds = (sa.PrimaryKeyConstraint, sa.UniqueConstraint)
    keys = (each.columns for each in table.sql.constraints if isinstance(each, kinds))
    return {next((c.name for c in key if not c.foreign_keys), "id") for key in keys}
