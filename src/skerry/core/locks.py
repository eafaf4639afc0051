"""Locks between the threads of one process."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial, wraps
from typing import TypeVar
from weakref import WeakValueDictionary

from skerry.core import waiting, wakeups
from skerry.core.errors import Unavailable
from skerry.core.waiting import LONGEST_SECONDS, Awaited

T = TypeVar("T")

_BRIEF_SECONDS = 0.25  # A wait this short costs less than running a step again.


class KeyedLock:
    """One re-entrant lock for each key, kept only while a thread holds it or waits for it.

    Drivers use these. The waiting thread blocks, because a driver's call cannot be left half done.
    """

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()

    @contextmanager
    def hold(self, key: str) -> Iterator[None]:
        lock = self._lock(key)
        if not lock.acquire(timeout=LONGEST_SECONDS):
            raise Unavailable(f"Waited {LONGEST_SECONDS} seconds in vain for other work on {key}.")
        try:
            yield
        finally:
            lock.release()

    def _lock(self, key: str) -> threading.RLock:
        with self._guard:
            return self._locks.setdefault(key, threading.RLock())


class ResourceLocks(KeyedLock):
    """One lock for each resource. A step that must wait for one gives up its thread meanwhile."""

    @contextmanager
    def hold(self, key: str) -> Iterator[None]:
        lock = self._lock(key)
        while not self._acquire(lock, key, _BRIEF_SECONDS):
            waiting.wait(partial(self._look, key))
        try:
            yield
        finally:
            self._release(lock, key)
            wakeups.notify_first(f"lock {key}")

    def await_free(self, key: str, seconds_left: Callable[[], float]) -> bool:
        """Wait until nobody else holds a lock, or no time is left. Return whether it is free."""

        def look() -> Awaited | None:
            awaited, seconds = self._look(key), seconds_left()
            return awaited._replace(seconds=seconds) if awaited and seconds > 0 else None

        waiting.wait(look)
        return self._look(key) is None

    def _look(self, key: str) -> Awaited | None:
        if not self._acquire(lock := self._lock(key), key, 0):
            return Awaited(f"other work on {key}", (f"lock {key}",))
        self._release(lock, key)
        return None

    def _acquire(self, lock: threading.RLock, key: str, seconds: float) -> bool:
        return lock.acquire(timeout=seconds)

    def _release(self, lock: threading.RLock, key: str) -> None:
        lock.release()


def once(make: Callable[[], T]) -> Callable[[], T]:
    """Keep a function's one result. With `cache` alone, threads that come together each get one."""
    lock, cached = threading.Lock(), cache(make)

    @wraps(make)
    def get() -> T:
        with lock:
            return cached()

    return get
