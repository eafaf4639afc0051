"""A log of changes, each written in the transaction that made it and read by cursor."""

from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from skerry.core import logs
from skerry.core.database import Transaction
from skerry.core.fields import Json
from skerry.core.prepared import Prepared
from skerry.core.schema import TEXT, metadata
from skerry.core.table import Condition, Owned

LIFETIME = timedelta(days=7)

_events = sa.Table(
    "events",
    metadata,
    # Writers take turns, so numbers rise in commit order and a cursor misses nothing.
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("created_at", sa.DateTime, nullable=False, index=True),
    sa.Column("event_type", TEXT, nullable=False),
    sa.Column("project_id", TEXT, nullable=False),
    sa.Column("resource_id", TEXT, nullable=False, index=True),
    sa.Column("operation_id", TEXT),  # If the event is the start or the end of one.
    sa.Column("request_id", TEXT),
    sqlite_autoincrement=True,
)
_INSERT = Prepared(
    sa.insert(_events)
    .values({c: sa.bindparam(c.name) for c in _events.c if not c.primary_key})
    .inline()  # Or it would return its number, which differs between a rehearsal and the write.
)

# These recur for as long as a replica exists, or come with each server or share that is made.
_ROUTINE = (
    *("share.replica.sync.end", "volume.replica.update.end"),
    *("port.create.end", "port.update.end", "port.delete.end", "share.server.create.end"),
)
_TYPE = _events.c.event_type
IS_NOTABLE: Condition = ~_TYPE.endswith(".start") & _TYPE.not_in(_ROUTINE)


def emit(tx: Transaction, event_type: str, subject: Owned, operation_id: str | None = None) -> None:
    event = {
        "created_at": tx.now,
        "event_type": event_type,
        "project_id": subject.project_id,
        "resource_id": subject.id,
        "operation_id": operation_id,
        "request_id": logs.request_id.get(),
    }
    tx.run(_INSERT, event)


def after(tx: Transaction, cursor: int, limit: int, *where: Condition, **equal: str) -> list[Json]:
    """Return the next events, oldest first."""
    statement = sa.select(_events).where(_events.c.id > cursor, *where).filter_by(**equal)
    return _read(tx, statement.order_by(_events.c.id).limit(limit))


def latest(tx: Transaction, limit: int, *where: Condition, **equal: str) -> list[Json]:
    """Return events, newest first."""
    statement = sa.select(_events).where(*where).filter_by(**equal)
    return _read(tx, statement.order_by(_events.c.id.desc()).limit(limit))


def before(cursor: int) -> Condition:
    return _events.c.id < cursor


def last_success(tx: Transaction, resource_id: str) -> datetime | None:
    found = latest(tx, 1, _TYPE.endswith(".end"), resource_id=resource_id)
    return found[0]["created_at"] if found else None


def prune(tx: Transaction, until: datetime) -> None:
    tx.execute(sa.delete(_events).where(_events.c.created_at < until))


def _read(tx: Transaction, statement: sa.Select[Any]) -> list[Json]:
    return [dict(row) for row in tx.execute(statement).mappings()]
