"""What is served under /console: noVNC's files, and the WebSocket that leads to a guest.

A session's bytes move on the event loop. It borrows a thread only to read the database, and to
connect to the guest and disconnect from it.
"""

import asyncio
import logging
import socket
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from typing import Any
from urllib.parse import urlencode, urlsplit

import falcon.asgi
from sqlalchemy.exc import OperationalError

from skerry.compute.consoles.connect import Console, connect_console, read_console_guest
from skerry.compute.consoles.novnc import NOVNC_PAGE, require_novnc
from skerry.compute.consoles.tokens import authenticate_token
from skerry.compute.drivers.protocol import ConsoleKind
from skerry.compute.service import ComputeService
from skerry.core import logs
from skerry.core.errors import NotFound, SkerryError, Throttled
from skerry.http.app import Receive, explain
from skerry.http.error_formats import ErrorFormat, nova_error
from skerry.http.websocket import WebSocket

log = logging.getLogger(__name__)

PREFIX = "/console"
MAX_SESSIONS = 8  # The limit for one server, on each node.

_NOVNC, _WEBSOCKET = f"{PREFIX}/novnc", f"{PREFIX}/websocket"
_CHECK_SECONDS = 2
_MAX_CONNECTING = 256
_NOVNC_HEADERS = {
    # The page takes a host from its URL, and must not be made to show another machine's screen.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' data:; connect-src 'self'",
    "Referrer-Policy": "no-referrer",  # Its URL holds the token.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def url(origin: str, kind: ConsoleKind, token: str) -> str:
    """Return the page that shows a screen, or the WebSocket of a serial port."""
    if kind == "serial":
        return f"ws{origin.removeprefix('http')}{_WEBSOCKET}?token={token}"
    path = f"{urlsplit(origin).path}{_WEBSOCKET}?token={token}".removeprefix("/")
    return f"{origin}{_NOVNC}/{NOVNC_PAGE}?{urlencode({'path': path})}"


class ConsoleProxy:
    def __init__(self, service: ComputeService, public_url: str | None) -> None:
        self._service = service
        self._settings = service.settings.console
        self._public_url = public_url
        self._sessions: Counter[str] = Counter()
        self._reads = ThreadPoolExecutor(2, "console-read")
        # A busy guest or node can take seconds to connect, and must not hold up other consoles.
        self._connects = ThreadPoolExecutor(_MAX_CONNECTING, "console-connect")
        self._novnc = falcon.asgi.App(middleware=[self])
        self._novnc.add_static_route(_NOVNC, self._settings.novnc_dir)

    async def __call__(self, scope: Any, receive: Receive, send: Any) -> None:
        if scope["type"] == "websocket":
            await self._serve_websocket(WebSocket(scope, receive, send))
        else:
            await self._novnc(scope, receive, send)

    async def process_request(self, req: falcon.asgi.Request, resp: falcon.asgi.Response) -> None:
        """Falcon calls this before it looks for one of noVNC's files."""
        resp.set_headers(_NOVNC_HEADERS)
        try:
            require_novnc(self._settings)
        except SkerryError as error:
            resp.status, resp.content_type, resp.text = 503, falcon.MEDIA_TEXT, str(error)
            resp.complete = True

    def close(self) -> None:
        for threads in (self._reads, self._connects):
            threads.shutdown(wait=False, cancel_futures=True)

    async def _serve_websocket(self, client: WebSocket) -> None:
        logs.request_id.set(f"req-{uuid.uuid4()}")
        try:
            console = await self._admit(client)
        except Exception as error:
            status, _ = ErrorFormat(nova_error).render(refusal := explain(error))
            log.info("A console was refused to %s: %s", client.peer, refusal)
            await client.refuse(status, str(refusal))
            return
        name = f"The {console.kind} console of server {console.server_id}"
        failure = None
        try:
            await client.accept()
            with self._session_slot(console):
                async with self._connected(console) as guest:
                    log.info("%s was opened by %s.", name, client.peer)
                    await client.relay(guest, self._until_stopped(console))
        except Exception as error:
            failure = str(explain(error))
        log.info("%s was closed. %s", name, failure or "")
        await client.close(failure)

    async def _admit(self, client: WebSocket) -> Console:
        if client.path != _WEBSOCKET:
            raise NotFound(f"Consoles are at {_WEBSOCKET}.")
        client.check_origin(self._public_url, self._settings.allowed_origins)
        return await asyncio.get_running_loop().run_in_executor(
            self._reads, authenticate_token, self._service, client.parameter("token")
        )

    @contextmanager
    def _session_slot(self, console: Console) -> Iterator[None]:
        if self._sessions[console.server_id] >= MAX_SESSIONS:
            raise Throttled(f"The server has {MAX_SESSIONS} open consoles. Close one of them.")
        self._sessions[console.server_id] += 1
        try:
            yield
        finally:
            self._sessions -= Counter([console.server_id])

    @asynccontextmanager
    async def _connected(self, console: Console) -> AsyncIterator[socket.socket]:
        loop, stack = asyncio.get_running_loop(), ExitStack()

        def connect() -> socket.socket:
            return stack.enter_context(connect_console(self._service, console))

        try:
            yield await loop.run_in_executor(self._connects, connect)
        finally:
            await loop.run_in_executor(self._connects, stack.close)

    async def _until_stopped(self, console: Console) -> None:
        """Raise once the server is off or gone, even if its node cannot say so."""
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            with suppress(OperationalError):  # A console is of most use when things are broken.
                await asyncio.get_running_loop().run_in_executor(
                    self._reads, read_console_guest, self._service, console.server_id
                )
