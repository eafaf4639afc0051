"""A GET of the route table, made again and again: over sockets, or by calling the application."""

import socket
import time
from collections.abc import Sequence
from typing import Any

import httpx
import msgspec

from benchmarks.client import TIMEOUT, Failed
from skerry.http.app import Asgi
from tests.support.routes import Target
from tests.support.rows import items_of


class Get:
    def __init__(self, target: Target, request: httpx.Request, application: Asgi) -> None:
        """`request` has succeeded once."""
        self.target, self._application = target, application
        url, headers = request.url, [(k.lower(), v) for k, v in request.headers.raw]
        lines = [b"GET %s HTTP/1.1" % url.raw_path, *(b"%s: %s" % each for each in headers)]
        self.text = b"\r\n".join([*lines, b"", b""])
        self._scope = {
            "type": "http",
            "asgi": {"version": "3.0"},
            "http_version": "1.1",
            "method": "GET",
            "path": url.path,
            "query_string": url.query,
            "headers": headers,
        }

    async def body(self) -> bytes:
        events: list[Any] = []

        async def receive() -> object:
            return {"type": "http.request"}

        async def send(event: object) -> None:
            events.append(event)

        await self._application(self._scope, receive, send)
        self.require_success(events[0]["status"])
        return b"".join(event.get("body", b"") for event in events)

    async def rows(self) -> list[Any]:
        """Return the items of a list, or nothing if the reply is not one."""
        return items_of(msgspec.json.decode(await self.body() or b"{}"))

    async def seconds(self) -> float:
        """Return the CPU time of one call of the application, on all threads."""
        await self.body()  # Another route has had the processor's caches.
        began = time.process_time()
        await self.body()
        return time.process_time() - began

    def require_success(self, status: int) -> None:
        if status >= 300:
            raise Failed(f"{self.target} gave {status}.")


class Connections:
    """Connections to `skerry up` that all send the same request at once."""

    def __init__(self, address: tuple[str, int], pid: int, count: int) -> None:
        self._sockets: Sequence[socket.socket] = [
            socket.create_connection(address, TIMEOUT) for _ in range(count)
        ]
        self._streams = [each.makefile("rb") for each in self._sockets]
        self._clock = ~pid << 3 | 2  # Linux's id for the CPU time of a process.

    def seconds(self, get: Get) -> float:
        """Return the server's CPU time for one request, on all threads."""
        began = time.clock_gettime(self._clock)
        for each in self._sockets:
            each.sendall(get.text)
        for stream in self._streams:
            get.require_success(int(stream.readline().split()[1]))
            lines = (line.lower().partition(b":") for line in iter(stream.readline, b"\r\n"))
            stream.read(int({name: value for name, _, value in lines}.get(b"content-length", 0)))
        return (time.clock_gettime(self._clock) - began) / len(self._sockets)

    def close(self) -> None:
        for each in (*self._streams, *self._sockets):
            each.close()
