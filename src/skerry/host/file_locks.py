"""Locks that exclude other threads and other processes."""

import fcntl
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO
from weakref import WeakValueDictionary

from skerry.core.errors import DriverError

_PATIENCE_SECONDS = 900  # Longer than any program that is run under one.
_POLL_SECONDS = 0.01


class _Turn:
    """Threads queue here, so that only a wait for another process needs to poll."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.has_file = False


_guard = threading.Lock()
_turns: WeakValueDictionary[Path, _Turn] = WeakValueDictionary()


@contextmanager
def file_lock(
    path: Path, timeout: float = _PATIENCE_SECONDS, *, keep: Callable[[], bool] = lambda: True
) -> Iterator[None]:
    """A thread may take one that it holds. The file is removed afterwards unless `keep` says so."""

    def let_go() -> None:
        turn.has_file = False
        if not keep():
            path.unlink(missing_ok=True)

    deadline = time.monotonic() + timeout
    late = DriverError(f"Waited {timeout:g} seconds in vain for the lock {path}.")
    with _guard:
        turn = _turns.setdefault(path, _Turn())
    if not turn.lock.acquire(timeout=timeout):
        raise late
    with ExitStack() as stack:
        stack.callback(turn.lock.release)
        if not turn.has_file:
            while (file := _try(path)) is None:
                if time.monotonic() > deadline:
                    raise late
                time.sleep(_POLL_SECONDS)
            stack.enter_context(file)
            stack.callback(let_go)
            turn.has_file = True
        yield


def _try(path: Path) -> IO[str] | None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        file = stack.enter_context(path.open("a"))
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return None
        if not os.fstat(file.fileno()).st_nlink:  # Its last holder has removed it.
            return None
        stack.pop_all()
        return file
