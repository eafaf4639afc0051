"""Running totals of what rows use: quota per project, and capacity per pool or host."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from skerry.core.database import Transaction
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
_ADD = sa.text(
    "INSERT INTO counters (scope, resource, used) VALUES (:scope, :resource, :used) "
    "ON CONFLICT (scope, resource) DO UPDATE SET used = counters.used + excluded.used"
)
_DROP_EMPTY = sa.text(
    "DELETE FROM counters WHERE scope = :scope AND resource = :resource AND used = 0"
)
_READ = sa.select(_counters).where(_counters.c.scope.in_(sa.bindparam("scopes", expanding=True)))


def difference(before: Charges, after: Charges) -> Charges:
    changes = {key: after.get(key, 0) - before.get(key, 0) for key in (*before, *after)}
    return {key: change for key, change in changes.items() if change}


def add(tx: Transaction, changes: Charges) -> None:
    rows = [account._asdict() | {"used": change} for account, change in changes.items()]
    if rows:
        tx.execute(_ADD, rows)
    if lowered := [row for row in rows if row["used"] < 0]:
        tx.execute(_DROP_EMPTY, lowered)


def read(tx: Transaction, scopes: Iterable[str] | None = None) -> Charges:
    """Return the totals of these scopes, or of all. An account that is absent stands at zero."""
    if scopes is None:
        rows = tx.execute(sa.select(_counters))
    else:
        rows = tx.execute(_READ, {"scopes": list(scopes)})
    return {Account(row.scope, row.resource): row.used for row in rows}
