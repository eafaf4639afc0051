"""One WebSocket connection, whose messages are relayed to a socket as a stream of bytes."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Collection, Coroutine
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, urlsplit

from skerry.core.errors import Forbidden, Unavailable

_CHUNK_BYTES = 1 << 16
_STALL_SECONDS = 60
_KEEPALIVE_SECONDS = 30
_CLOSE_SECONDS = 5
_REASON_BYTES = 123  # All that a close frame has room for.
_NORMAL, _FAILED = 1000, 1011
_SECURE = {"http": False, "ws": False, "https": True, "wss": True}
# Granian raises RuntimeError where ASGI asks for OSError.
_CLIENT_GONE = (RuntimeError, OSError)


class WebSocket:
    def __init__(
        self,
        scope: Any,
        receive: Callable[[], Awaitable[Any]],
        send: Callable[[Any], Awaitable[None]],
    ) -> None:
        self._scope, self._receive, self._send = scope, receive, send
        self.path: str = scope["path"]
        self.peer = str((scope.get("client") or [""])[0])

    def parameter(self, name: str) -> str:
        query: str = self._scope["query_string"].decode("latin-1")
        return parse_qs(query).get(name, [""])[-1]

    def check_origin(self, public_url: str | None, other_hosts: Collection[str]) -> None:
        """Refuse a browser that was sent by another site's page. Other clients send no Origin."""
        if (header := self._header(b"origin")) is None:
            return
        try:
            origin = urlsplit(header)
            reached = urlsplit(f"{self._scope['scheme']}://{self._header(b'host') or ''}")
        except ValueError:
            raise Forbidden("The Origin or the Host header is not valid.") from None
        public = urlsplit(public_url) if public_url else reached
        allowed = {reached.hostname, public.hostname, *map(str.lower, other_hosts)}
        if not origin.hostname or origin.hostname not in allowed:
            raise Forbidden("The Origin header names a host that may not connect here.")
        if _SECURE.get(origin.scheme) != _SECURE[public.scheme]:
            raise Forbidden("The Origin header must use TLS exactly if this address does.")

    async def refuse(self, status: int, message: str) -> None:
        """Answer the handshake with an error. Some clients would read a body as a message."""
        headers = [(b"connection", b"close"), (b"x-error-message", message.encode())]
        with suppress(*_CLIENT_GONE):
            await self._receive()
            start = {"type": "websocket.http.response.start", "status": status, "headers": headers}
            await self._send(start)
            await self._send({"type": "websocket.http.response.body", "body": b""})

    async def accept(self) -> None:
        """Older VNC clients offer the subprotocol "binary", and insist that it is chosen."""
        accept = {"type": "websocket.accept"}
        if "binary" in self._scope.get("subprotocols", ()):
            accept["subprotocol"] = "binary"
        try:
            await self._receive()
            await self._send(accept)
        except _CLIENT_GONE:
            raise Unavailable("The client left during the handshake.") from None

    async def relay(self, stream: socket.socket, watch: Coroutine[Any, Any, None]) -> None:
        """Copy both ways until either end closes, or `watch` ends or raises.

        Nothing is queued: an end that reads slowly slows the other down.
        """
        stream.setblocking(False)
        work = (self._to_client(stream), self._from_client(stream), self._keep_alive(), watch)
        tasks = [asyncio.create_task(each) for each in work]
        try:
            ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            ended.pop().result()
        except TimeoutError:
            raise Unavailable(f"One end read nothing for {_STALL_SECONDS} seconds.") from None
        except _CLIENT_GONE:
            pass
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def close(self, failure: str | None = None) -> None:
        reason = (failure or "").encode()[:_REASON_BYTES].decode(errors="ignore")
        code = _FAILED if failure else _NORMAL
        with suppress(*_CLIENT_GONE):
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self._send({"type": "websocket.close", "code": code, "reason": reason})

    async def _to_client(self, stream: socket.socket) -> None:
        while data := await asyncio.get_running_loop().sock_recv(stream, _CHUNK_BYTES):
            async with asyncio.timeout(_STALL_SECONDS):
                await self._send({"type": "websocket.send", "bytes": data})

    async def _from_client(self, stream: socket.socket) -> None:
        while (event := await self._receive())["type"] == "websocket.receive":
            data = event.get("bytes") or (event.get("text") or "").encode()
            for start in range(0, len(data), _CHUNK_BYTES):
                async with asyncio.timeout(_STALL_SECONDS):
                    chunk = data[start : start + _CHUNK_BYTES]
                    await asyncio.get_running_loop().sock_sendall(stream, chunk)

    async def _keep_alive(self) -> None:
        """Send empty messages, as ASGI has no ping, to keep proxies open and find dead clients."""
        while True:
            await asyncio.sleep(_KEEPALIVE_SECONDS)
            await self._send({"type": "websocket.send", "bytes": b""})

    def _header(self, name: bytes) -> str | None:
        found = (value for key, value in self._scope["headers"] if key == name)
        return next((value.decode("latin-1") for value in found), None)
