"""Slowing down those who guess passwords.

After a few failures, attempts on one account from one address are answered in turn, with a pause
between them that grows. A right password waits too, or a quick answer would give it away.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from datetime import datetime, timedelta
from typing import NamedTuple

from skerry.core.errors import Throttled

_FREE_FAILURES = 5
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_WAIT = 0.25, 4, 10  # Seconds.
_MEMORY = timedelta(minutes=15)
_MOST_KEYS = 50_000


class _Record(NamedTuple):
    failures: int
    last_turn: datetime


class Throttle:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._records: OrderedDict[Hashable, _Record] = OrderedDict()

    def admit(self, key: Hashable, now: datetime) -> float:
        """Count an attempt as failed until `record_success`, and return how long it must wait."""
        with self._lock:
            failures, last_turn = self._records.get(key, (0, now))
            if now - last_turn > _MEMORY:
                failures = 0
            wait = 0.0
            if failures >= _FREE_FAILURES:
                pause = min(_FIRST_PAUSE * 2 ** min(failures - _FREE_FAILURES, 8), _LONGEST_PAUSE)
                wait = max((last_turn - now).total_seconds(), 0) + pause
            if wait > _LONGEST_WAIT:
                raise Throttled("Too many sign-ins have failed. Wait a few seconds and try again.")
            self._records[key] = _Record(failures + 1, now + timedelta(seconds=wait))
            self._records.move_to_end(key)
            if len(self._records) > _MOST_KEYS:
                self._records.popitem(last=False)
            return wait

    def record_success(self, key: Hashable) -> None:
        with self._lock:
            self._records.pop(key, None)
