"""`/healthcheck`: whether this node can store a change now."""

import asyncio
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import msgspec

from skerry.core import counters
from skerry.core.counters import Account
from skerry.http.app import Receive, explain
from skerry.http.websocket import WebSocket
from skerry.node import disk_reserve
from skerry.node.cloud import Cloud

PATH = "/healthcheck"

_TIMEOUT_SECONDS = 5
_FRESH_SECONDS = 1  # Anyone may ask, and each look costs a commit.
_LEAST_BYTES = 1 << 18
_PROBE = Account("health", "probe")

Verdict = tuple[int, dict[str, str]]


class Health:
    """The health check. It has its own thread, so it answers when all others are stuck."""

    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._thread = ThreadPoolExecutor(1, "health")
        self._latest: Future[Verdict] | None = None
        self._ended_at = 0.0

    async def __call__(self, scope: Any, receive: Receive, send: Any) -> None:
        if scope["type"] == "websocket":
            await WebSocket(scope, receive, send).refuse(404, "There is no WebSocket here.")
            return
        status, body = await self._verdict()
        headers = [(b"content-type", b"application/json")]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        content = b"" if scope["method"] == "HEAD" else msgspec.json.encode(body)
        await send({"type": "http.response.body", "body": content})

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _verdict(self) -> Verdict:
        is_stale = time.monotonic() - self._ended_at > _FRESH_SECONDS
        if self._latest is None or (self._latest.done() and is_stale):
            self._latest = self._thread.submit(self._look)
        done, _ = await asyncio.wait([asyncio.wrap_future(self._latest)], timeout=_TIMEOUT_SECONDS)
        if not done:
            return _failing(f"The database took no change within {_TIMEOUT_SECONDS} seconds.")
        return done.pop().result()

    def _look(self) -> Verdict:
        try:
            return self._try_a_change()
        except Exception as error:
            return _failing(str(explain(error)))
        finally:
            self._ended_at = time.monotonic()

    def _try_a_change(self) -> Verdict:
        db, kept = self._cloud.db, self._cloud.reserve
        with db.write() as tx:
            for change in (1, -1):
                counters.add(tx, {_PROBE: change})
        # That change fits in pages that the database has. A real one may need more.
        room = kept.free + kept.held + (disk_reserve.spare_bytes(db) if db.is_local else 0)
        if room < _LEAST_BYTES:
            return _failing("The disk is full, and the reserve is spent.")
        if not self._cloud.cluster.machine.space(self._cloud.state.path).free:
            return 200, {"status": "degraded", "reason": "The disk is full. Deletes still work."}
        return 200, {"status": "ok"}


def _failing(reason: str) -> Verdict:
    return 503, {"status": "failing", "reason": reason}
