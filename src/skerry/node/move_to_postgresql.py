"""Moving a cloud's records from SQLite to PostgreSQL."""

from contextlib import closing
from typing import Any

import sqlalchemy as sa
from msgspec import structs

from skerry.core import schema
from skerry.core.database import Database
from skerry.core.errors import Conflict, Invalid
from skerry.node.cloud import Cloud
from skerry.node.upgrade_schema import apply_migrations

_BATCH = 1000


def to_postgresql(cloud: Cloud, url: str) -> int:
    """Copy every row to PostgreSQL, and return how many. The SQLite file is left as it is."""
    if cloud.settings.database:
        raise Invalid("This cloud already keeps its records in PostgreSQL.")
    try:
        settings = structs.replace(cloud.settings, database=url)
        settings.__post_init__()
    except ValueError as error:
        raise Invalid(f"The {error}.") from None
    with cloud.db.read() as old, closing(Database(url, cloud.db.clock)) as target:
        if pending := cloud.engine.held(old):
            raise Conflict(
                f"Operations are under way on {len(pending)} resources. Run `skerry up` until "
                "`skerry status` shows none, and stop it again."
            )
        apply_migrations(target)
        with target.write() as new:
            tables, copied = schema.metadata.sorted_tables, 0
            if any(new.execute(sa.select(table).limit(1)).first() for table in tables):
                raise Conflict("That database already holds a cloud. Give an empty one.")
            for table in tables:
                for rows in old.execute(_in_order(table)).mappings().partitions(_BATCH):
                    new.execute(sa.insert(table), [dict(row) for row in rows])
                    copied += len(rows)
                if (serial := table.autoincrement_column) is not None:  # Cursors go on from there.
                    sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
                    new.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
    cloud.state.remember(settings)
    return copied


def _in_order(table: sa.Table) -> sa.Select[Any]:
    """Order a table's rows by age, so that each comes after the rows that it refers to."""
    return sa.select(table).order_by(*([table.c.created_at] if "created_at" in table.c else []))
