"""When a pool or a share would be full, if its use went on growing as it has."""

import statistics
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Literal

from msgspec import Struct

from skerry.node.usage.tables import Sample

_DAY = timedelta(days=1)
_FITTED, _HORIZON = 30 * _DAY, 5 * 365 * _DAY
_FEWEST_SAMPLES = 6


class Forecast(Struct, frozen=True):
    outlook: Literal["too_few_samples", "not_growing", "not_within_five_years", "fills", "full"]
    bytes_per_day: int | None = None
    full_on: date | None = None


def forecast(samples: Sequence[Sample], total: int | None, now: datetime) -> Forecast:
    """Fit a straight line to the last 30 days, and continue it from the latest sample."""
    recent = [each for each in samples if now - each.at <= _FITTED]
    if recent and total and recent[-1].used >= total:
        return Forecast("full")
    if not total or len(recent) < _FEWEST_SAMPLES or recent[-1].at - recent[0].at < _DAY:
        return Forecast("too_few_samples")
    days = [(each.at - now) / _DAY for each in recent]
    growth = round(statistics.linear_regression(days, [each.used for each in recent]).slope)
    if growth <= 0:
        return Forecast("not_growing", growth)
    if (left := (total - recent[-1].used) / growth) > _HORIZON.days:
        return Forecast("not_within_five_years", growth)
    return Forecast("fills", growth, max(recent[-1].at + left * _DAY, now).date())
