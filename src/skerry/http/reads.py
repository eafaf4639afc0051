"""Where a request that only reads is handled: on the event loop if it is brief, else on a thread.

Most reads of a local database take less time than a change of thread. No route says which it is,
because that depends on the rows. A read is tried on the loop with a small budget, and is made again
on a thread if it needs more. A route whose last request took long starts on a thread.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from skerry.core.database import Database, Read
from skerry.core.sqlite import NotBrief
from skerry.http.routes import Route
from skerry.http.threads import run_on

T = TypeVar("T")

_BRIEF_SECONDS = 0.002  # Of CPU time.


class Reads:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._threads = ThreadPoolExecutor(4, "read")
        self._took_long: dict[Route, bool] = {}

    async def run(self, route: Route, handle: Callable[[Read], T]) -> T:
        """`handle` enters the transaction that it is given. It may be called twice."""
        if self._db.is_local and not self._took_long.get(route):
            try:
                return self._timed(route, handle, self._db.read_briefly())
            except NotBrief:
                pass
        return await run_on(self._threads, partial(self._timed, route, handle, self._db.read()))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _timed(self, route: Route, handle: Callable[[Read], T], read: Read) -> T:
        began = time.thread_time()
        try:
            return handle(read)
        finally:
            self._took_long[route] = time.thread_time() - began > _BRIEF_SECONDS
