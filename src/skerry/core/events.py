"""A log of changes, each written in the transaction that made it and read by cursor."""

from datetime import datetime

import sqlalchemy as sa

from skerry.core import logs
from skerry.core.database import Transaction
from skerry.core.fields import Json
from skerry.core.prepared import Prepared
from skerry.core.schema import TEXT, metadata
from skerry.core.table import Owned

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


def after(tx: Transaction, cursor: int, limit: int, project_id: str | None) -> list[Json]:
    """Return the next events of one project, or of all."""
    statement = sa.select(_events).where(_events.c.id > cursor).order_by(_events.c.id).limit(limit)
    if project_id is not None:
        statement = statement.where(_events.c.project_id == project_id)
    return [dict(row) for row in tx.execute(statement).mappings()]


def latest(tx: Transaction, limit: int, **equal: str) -> list[Json]:
    """Return events, newest first."""
    statement = sa.select(_events).filter_by(**equal).order_by(_events.c.id.desc()).limit(limit)
    return [dict(row) for row in tx.execute(statement).mappings()]


def prune(tx: Transaction, before: datetime) -> None:
    tx.execute(sa.delete(_events).where(_events.c.created_at < before))
