"""Tracking the guests and daemons that are paused, so that Skerry resumes them before it exits."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_changed = threading.Condition()
_pauses: set[object] = set()


@contextmanager
def counted() -> Iterator[None]:
    """Mark a block that pauses a guest or a daemon and then resumes it."""
    with _changed:
        _pauses.add(pause := object())
    try:
        yield
    finally:
        with _changed:
            _pauses.remove(pause)
            _changed.notify_all()


@contextmanager
def none(before_waiting: Callable[[], object]) -> Iterator[None]:
    """Wait until nothing is paused, and let no pause begin until the block ends."""
    with _changed:
        if _pauses:
            before_waiting()
        _changed.wait_for(lambda: not _pauses)
        yield
