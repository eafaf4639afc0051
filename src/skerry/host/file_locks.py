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

_TIMEOUT_SECONDS = 900  # Longer than any program that is run under one.
_POLL_SECONDS = 0.01


class _Waiters:
    """The threads that want one file. They queue here, so only a wait for a process polls."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.has_file = False


_guard = threading.Lock()
_turns: WeakValueDictionary[Path, _Waiters] = WeakValueDictionary()


@contextmanager
def file_lock(
    path: Path, timeout: float = _TIMEOUT_SECONDS, *, keep: Callable[[], bool] = lambda: True
) -> Iterator[None]:
    """Hold a re-entrant lock on a file. The file is removed afterwards unless `keep` is true."""

    def let_go() -> None:
        turn.has_file = False
        if not keep():
            path.unlink(missing_ok=True)

    deadline = time.monotonic() + timeout
    late = DriverError(f"Waited {timeout:g} seconds in vain for the lock {path}.")
    with _guard:
        turn = _turns.setdefault(path, _Waiters())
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
