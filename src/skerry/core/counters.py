"""Running totals of what rows use: quota per project, and capacity per pool or host."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import sqlalchemy as sa

from skerry.core.database import Transaction
from skerry.core.json_columns import is_among
from skerry.core.prepared import Prepared
from skerry.core.schema import TEXT, metadata


class Account(NamedTuple):
    scope: str  # Who is charged: "project:ID", "pool:alpha#pool1".
    resource: str  # For what: "volume.gigabytes".


Charges = Mapping[Account, int]

_counters = sa.Table(
    "counters",
    metadata,
    sa.Column("scope", TEXT, primary_key=True),
    sa.Column("resource", TEXT, primary_key=True),
    sa.Column("used", sa.BigInteger, nullable=False),
)
_ADD = Prepared(
    sa.text(
        "INSERT INTO counters (scope, resource, used) VALUES (:scope, :resource, :used) "
        "ON CONFLICT (scope, resource) DO UPDATE SET used = counters.used + excluded.used"
    )
)
_DROP_EMPTY = Prepared(
    sa.text("DELETE FROM counters WHERE scope = :scope AND resource = :resource AND used = 0")
)
_READ_ALL = Prepared(sa.select(_counters))
_READ = Prepared(
    sa.select(_counters)
    .where(is_among(_counters.c.scope, "scopes"))
    .order_by(*_counters.primary_key)  # A rehearsal compares the rows in their order.
)
_READ_RANGE = Prepared(
    sa.select(_counters.c.scope, _counters.c.used).where(
        _counters.c.scope >= sa.bindparam("first"),
        _counters.c.scope < sa.bindparam("beyond"),
        _counters.c.resource == sa.bindparam("resource"),
    )
)


def difference(before: Charges, after: Charges) -> Charges:
    changes = {key: after.get(key, 0) - before.get(key, 0) for key in (*before, *after)}
    return {key: change for key, change in changes.items() if change}


def add(tx: Transaction, changes: Charges) -> None:
    for (scope, resource), change in changes.items():
        tx.charged.add(scope)
        tx.run(_ADD, {"scope": scope, "resource": resource, "used": change})
        if change < 0:
            tx.run(_DROP_EMPTY, {"scope": scope, "resource": resource})


def read(tx: Transaction, scopes: Iterable[str] | None = None) -> Charges:
    """Return the totals of these scopes, or of all scopes. A missing account means zero."""
    rows = tx.run(_READ_ALL, {}) if scopes is None else tx.run(_READ, {"scopes": list(scopes)})
    return {Account(scope, resource): used for scope, resource, used in rows}


def read_kind(tx: Transaction, kind: str, resource: str) -> dict[str, int]:
    """Return one resource's totals in all scopes of a kind, such as "pool", by their names."""
    scopes = {"first": f"{kind}:", "beyond": f"{kind};"}  # A semicolon sorts right after a colon.
    rows = tx.run(_READ_RANGE, scopes | {"resource": resource})
    return {scope[len(kind) + 1 :]: used for scope, used in rows}


@contextmanager
def comparing(tx: Transaction, rivals: Callable[[set[str]], set[str]]) -> Iterator[None]:
    """Mark a block that reads many totals, only to choose which scope to charge.

    A rehearsal then depends on those that it charges, and on their `rivals` for the same space.
    Otherwise a change to any of the totals would overtake it.
    """
    if tx.rehearsal is None:
        yield
        return
    tx.rehearsal.last_reads[rivals] = lambda: read(tx, tx.charged | rivals(tx.charged))
    with tx.rehearsal.unchecked():
        yield
