"""Which of a schedule's snapshots or backups are kept."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import datetime
from itertools import islice

from msgspec import Struct

from skerry.core.fields import Count
from skerry.core.table import Record


class Keep(Struct, frozen=True, forbid_unknown_fields=True):
    """Keep the `last` ones, and the newest of each of so many hours, days and weeks, in UTC.

    Only periods that have one count, so nothing expires while a schedule does not run.
    """

    last: Count = 0
    hourly: Count = 0
    daily: Count = 0
    weekly: Count = 0


def kept(keep: Keep, newest_first: Sequence[Record]) -> set[str]:
    def newest_by(period: Callable[[datetime], Hashable], count: int) -> Iterable[str]:
        newest: dict[Hashable, str] = {}
        for each in newest_first:
            newest.setdefault(period(each.created_at), each.id)
        return islice(newest.values(), count)

    return {
        *(each.id for each in newest_first[: keep.last]),
        *newest_by(lambda time: (time.date(), time.hour), keep.hourly),
        *newest_by(datetime.date, keep.daily),
        *newest_by(lambda time: time.isocalendar()[:2], keep.weekly),
    }
