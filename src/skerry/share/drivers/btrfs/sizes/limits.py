"""The daemon that keeps each share's limit at its size plus its overhead.

No write waits for it. The kernel enforces the limits, and they stay as they are if it ends.

usage: python -m skerry.share.drivers.btrfs.sizes.limits SERVER_DIRECTORY
"""

import logging
import math
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from skerry.core.errors import DriverError
from skerry.host import btrfs
from skerry.share.drivers.btrfs.sizes import records
from skerry.share.drivers.btrfs.sizes.records import MAX_OVERHEAD, Record, Sized

log = logging.getLogger(__name__)

_STEP = 4 << 20  # Less overhead than this is not allowed for.
# A share is looked at again before a writer this fast, in bytes a second, could have filled it.
_FASTEST = 4 << 30
_SOONEST, _LATEST, _NEW_RECORDS = 0.02, 2, 0.2  # In seconds.
_QUIET, _IDLE = 1, 10  # For how many seconds a share has not changed.
_IDLE_LOOKS = 300  # In a second, at all the idle shares together.
_NEARLY_FULL = 0.25  # The part of its size that a share then has free.
_REST = 100  # Unless room is running out, counting takes at most one part in this many of the time.


class Limit:
    """One subvolume's limit."""

    def __init__(self, record: Record, sized: Sized) -> None:
        self.sized, self.due = sized, 0.0
        self._record = record
        self._directory = btrfs.quota_directory(sized.path)
        self._seen = quota = btrfs.quota_group(self._directory)
        self._changed_at, self._has_committed = time.monotonic(), False
        room = (quota.limit or 0) - quota.charge
        self._held = max(0, sized.size - room)  # What the files added up to at the last count.
        # How far the charge has gone up and down since then. A share with room is not counted yet.
        self._moved = math.inf if room < sized.size * _NEARLY_FULL else 0
        self._counted_at = self._count_took = 0.0
        self._counting = threading.Thread()

    def look(self, now: float, idle_seconds: float) -> None:
        """Follow the charge, and say when to look next: not before `idle_seconds` if it is idle."""
        self.due = now + _LATEST
        before, quota = self._seen, btrfs.quota_group(self._directory)
        self._seen = quota
        if quota.limit is None:  # A snapshot or a secondary replica.
            self.due = math.inf
            return
        if quota != before:
            self._changed_at, self._has_committed = now, False
        elif quota.uncommitted and not self._has_committed and now > self._changed_at + _QUIET:
            self._has_committed = True  # What was deleted stays charged until a commit.
            btrfs.start_commit(self.sized.path)
        room = max(0, quota.limit - quota.charge)
        soonest = idle_seconds if now > self._changed_at + _IDLE else 0
        self.due = now + max(min(room / _FASTEST, _LATEST), soonest)
        self._moved += abs(quota.charge - before.charge)
        if quota.charge < before.charge and quota.limit > self.sized.size:
            self._set()  # Until the next count, what was freed is taken to have been overhead.
        is_rested = now > self._counted_at + self._count_took * (1 if self._moved > room else _REST)
        if self._moved and is_rested and not self._counting.is_alive():
            self._counting = threading.Thread(target=self._count, daemon=True)
            self._counting.start()

    def _count(self) -> None:
        began, self._moved = time.monotonic(), 0
        try:
            # Files that grow meanwhile must not pass for overhead, so the charge is read first.
            charge = btrfs.quota_group(self._directory).charge
            self._held = btrfs.file_bytes(self.sized.path) if charge >= _STEP else charge
            self._set(charge - self._held)
        except (DriverError, OSError) as error:
            if self._record.read() == self.sized:
                log.warning("%s could not be measured: %s", self.sized.path.name, error)
        self._counted_at = time.monotonic()
        self._count_took = self._counted_at - began

    def _set(self, counted: int | None = None) -> None:
        """Allow for the overhead that was counted, or else lower what is allowed for."""
        size, disk, path = self.sized
        with self._record.locked():
            # The share may have been resized, reverted, demoted or released meanwhile.
            if self._record.read() != self.sized or not self._record.is_of(path):
                return
            charge, limit, _ = btrfs.quota_group(self._directory)
            if limit is None:
                return
            most = limit - size if counted is None else counted
            overhead = max(0, min(most, charge - self._held, size * MAX_OVERHEAD)) // _STEP * _STEP
            if limit != size + overhead:
                btrfs.move_limit(path, size + overhead)
            self._record.set_overhead(disk, overhead)


def follow(server: Path) -> NoReturn:
    limits: dict[str, Limit] = {}
    listed_at = None
    while True:
        if (changed_at := (server / records.SIZES).stat().st_mtime) != listed_at:
            # Two changes in quick succession can have the same time.
            listed_at = changed_at if abs(time.time() - changed_at) > _SOONEST else None
            limits = _current(server, limits)
        now = time.monotonic()
        for limit in (each for each in limits.values() if each.due <= now):
            with suppress(DriverError, OSError):  # It is being deleted, or its disk is full.
                limit.look(now, len(limits) / _IDLE_LOOKS)
        due = min([now + _NEW_RECORDS, *(each.due for each in limits.values())])
        time.sleep(max(_SOONEST, due - time.monotonic()))


def _current(server: Path, known: dict[str, Limit]) -> dict[str, Limit]:
    found = {}
    for record in records.all_of(server):
        with suppress(OSError):
            if sized := record.read():
                limit = known.get(record.key)
                found[record.key] = (
                    limit if limit and limit.sized == sized else Limit(record, sized)
                )
    return found


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    follow(Path(sys.argv[1]))
