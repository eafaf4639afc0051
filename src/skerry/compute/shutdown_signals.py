"""Counting the power signals of many shutdowns without a commit for each signal."""

import threading
import time
from collections import Counter

from skerry.compute.tables import SHUTDOWNS
from skerry.core.database import Database

_SECONDS_BETWEEN_COMMITS = 1


class SignalCounter:
    """Keeps the counts in memory, and stores them about once a second.

    Writing transactions run one at a time, so a commit for each signal to a hundred guests would
    delay all other requests. If Skerry is killed, only the last second's counts are lost.
    """

    def __init__(self) -> None:
        self._lock, self._saving = threading.Lock(), threading.Lock()
        self._unsaved: Counter[str] = Counter()
        self._next_commit = 0.0

    def add(self, db: Database, shutdown_id: str) -> None:
        with self._lock:
            self._unsaved[shutdown_id] += 1
            if is_due := time.monotonic() >= self._next_commit:
                self._next_commit = time.monotonic() + _SECONDS_BETWEEN_COMMITS
        if is_due:
            self.save(db)

    def save(self, db: Database) -> None:
        """Return once every signal so far is stored, whichever thread stores it."""
        with self._saving, db.write() as tx:
            with self._lock:
                counts, self._unsaved = self._unsaved, Counter()
            if not counts:
                return
            for shutdown in SHUTDOWNS.all(tx, SHUTDOWNS.c.id.in_(counts)):
                SHUTDOWNS.update(tx, shutdown, signals=shutdown.signals + counts[shutdown.id])
