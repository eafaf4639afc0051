"""Wake-ups, which tell the waiters in this process that something has changed.

A key is the id of a row or of a guest, or the name of a lock. A wake-up only says that it is worth
looking again, and waiters also look now and then without one.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

Wake = Callable[[], object]

_guard = threading.Lock()
_watchers: dict[str, dict[Wake, None]] = {}  # Each in the order of arrival.


@contextmanager
def watching(keys: Sequence[str], wake: Wake) -> Iterator[None]:
    """Have `wake` called, from any thread, when one of these keys is notified."""
    with _guard:
        for key in keys:
            _watchers.setdefault(key, {})[wake] = None
    try:
        yield
    finally:
        with _guard:
            for key in set(keys):
                del _watchers[key][wake]
                if not _watchers[key]:
                    del _watchers[key]


def notify(*keys: str) -> None:
    with _guard:
        _wake(wake for key in keys for wake in _watchers.get(key, ()))


def notify_first(key: str) -> None:
    """Wake only the first watcher, because only one can take a lock that has come free."""
    with _guard:
        _wake(list(_watchers.get(key, ()))[:1])


def _wake(watchers: Iterable[Wake]) -> None:
    for wake in watchers:
        wake()
