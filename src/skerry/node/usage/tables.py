"""The stored samples: one row of bounded size for each pool and each share."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa
from msgspec import Struct

from skerry.core.database import Transaction
from skerry.core.table import Record, Table
from skerry.share.tables import SHARES

KEPT_FOR = timedelta(days=90)
KEPT_WHOLE = 48  # The latest samples. Of the earlier ones, only each day's last is kept.


class Sample(Struct, frozen=True, array_like=True):
    at: datetime
    used: int  # In bytes.


class Series(Record, frozen=True, kw_only=True):
    """Its id is a share's, or `pool_series`. `updated_at` is the last attempt to measure."""

    samples: list[Sample] = []


SERIES = Table("usage_series", Series, "usage series")


def pool_series(service: str, pool: str) -> str:
    return f"{service} {pool}"


def add_sample(tx: Transaction, series_id: str, used: int | None) -> None:
    """With None, only note that it was tried, so that the next attempt waits its turn."""
    series = SERIES.find(tx, series_id) or SERIES.insert(tx, Series(id=series_id))
    new = [] if used is None else [Sample(tx.now.replace(microsecond=0), used)]
    SERIES.update(tx, series, samples=_thinned([*series.samples, *new], tx.now))


def prune_series(tx: Transaction) -> None:
    """Delete the series of shares that are gone, and of pools that have long been."""
    is_of_pool, is_old = SERIES.c.id.contains("#"), SERIES.c.updated_at < tx.now - KEPT_FOR
    is_orphan = ~is_of_pool & SERIES.c.id.not_in(sa.select(SHARES.c.id))
    tx.execute(sa.delete(SERIES.sql).where(is_old | is_orphan))


def _thinned(samples: Sequence[Sample], now: datetime) -> list[Sample]:
    daily = {each.at.date(): each for each in samples[:-KEPT_WHOLE]}
    return [each for each in (*daily.values(), *samples[-KEPT_WHOLE:]) if now - each.at < KEPT_FOR]
