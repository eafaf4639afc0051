"""The HTTP server behind the metadata address of every network that has guests on this node.

It runs on a thread of its own, with one listening socket in each network's namespace. It bounds
what a guest or a project can take, so that neither can stall other guests or the API.
"""

import asyncio
import logging
import socket
import threading
import time
from collections import Counter
from collections.abc import Callable, Coroutine, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote
from weakref import WeakValueDictionary

import h11

from skerry.host import namespaces
from skerry.network.drivers.protocol import METADATA_IP, METADATA_PORT

log = logging.getLogger(__name__)

T = TypeVar("T")

MAX_CONNECTIONS = 16  # For each address of a guest.
TIMEOUT_SECONDS = 10.0  # For sending a request, and again for reading its response.
_MAX_REQUEST_BYTES = 16384
_READ_INTERVAL_SECONDS = 0.05  # A request that arrives byte by byte costs no more than this allows.
_PAUSE_FACTOR = 4  # After a call, its client waits this many times the processor time that it took.


class Request(NamedTuple):
    method: str
    path: str
    body: bytes


class Response(NamedTuple):
    body: bytes = b""
    content_type: str = "text/plain; charset=utf-8"
    status: int = 200

    @classmethod
    def error(cls, status: int, message: str) -> "Response":
        return cls(f"{message}\n".encode(), status=status)


class Client(NamedTuple):
    """A guest that has been identified."""

    project_id: str
    respond: Callable[[Request], Response]


Identify = Callable[[str, str], Client | None]
"""Given a network's id and an address on it, it finds the guest."""


class MetadataServer:
    """It listens only between `start` and `stop`, so commands other than `up` leave it idle."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._identify: Identify | None = None
        self._worker: _Worker | None = None

    def start(self, identify: Identify) -> None:
        self._identify = identify

    def listen_in(self, namespace_by_network: Mapping[str, str]) -> None:
        """Listen in exactly these namespaces."""
        with self._lock:
            if self._identify and namespace_by_network and not self._worker:
                self._worker = _Worker(self._identify)
            if self._worker:
                self._worker.listen_in(namespace_by_network)

    def stop(self) -> None:
        with self._lock:
            if self._worker:
                self._worker.close()
            self._identify = self._worker = None


class _Worker:
    """The event loop, and the threads on which it reads the database."""

    def __init__(self, identify: Identify) -> None:
        self._identify = identify
        self._threads = ThreadPoolExecutor(2, "metadata")
        self._listeners: dict[tuple[str, int], socket.socket] = {}
        self._connections: Counter[tuple[str, str]] = Counter()
        self._tasks: set[asyncio.Task[None]] = set()
        self._queues: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="metadata", daemon=True)
        self._thread.start()

    def listen_in(self, namespace_by_network: Mapping[str, str]) -> None:
        wanted = {}
        for network_id, namespace in namespace_by_network.items():
            with suppress(FileNotFoundError):  # Its last guest has just gone.
                # A namespace that was deleted and made again has the same name, but a new inode.
                wanted[network_id, namespaces.file_of(namespace).stat().st_ino] = namespace
        for key in self._listeners.keys() - wanted.keys():
            self._wait_for(self._stop_accepting(self._listeners.pop(key)))
        for key in wanted.keys() - self._listeners.keys():
            try:
                self._listeners[key] = listener = namespaces.call_in(wanted[key], _listen)
            except OSError as error:
                log.error("Could not serve metadata on network %s: %s", key[0], error)
            else:
                accept = partial(self._accept, listener, key[0])
                self._loop.call_soon_threadsafe(self._loop.add_reader, listener, accept)

    def close(self) -> None:
        self.listen_in({})
        self._wait_for(self._drop_connections())
        self._threads.shutdown()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, work: Coroutine[Any, Any, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _stop_accepting(self, listener: socket.socket) -> None:
        self._loop.remove_reader(listener)
        listener.close()

    async def _drop_connections(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, listener: socket.socket, network_id: str) -> None:
        try:
            connection, (address, _) = listener.accept()
        except OSError:
            return
        source = network_id, address
        if self._connections[source] >= MAX_CONNECTIONS:
            connection.close()
            return

        def finish(task: asyncio.Task[None]) -> None:
            connection.close()
            self._connections -= Counter([source])
            self._tasks.remove(task)

        connection.setblocking(False)
        self._connections[source] += 1
        self._tasks.add(task := self._loop.create_task(self._serve(connection, source)))
        task.add_done_callback(finish)

    async def _serve(self, connection: socket.socket, source: tuple[str, str]) -> None:
        """Answer one request. The guest is identified first, before its address can move."""
        http = h11.Connection(h11.SERVER)
        request = None
        try:
            client = await self._call_queued(source, partial(self._identify, *source))
            async with asyncio.timeout(TIMEOUT_SECONDS):
                request = await _read_request(connection, http)
            if client:
                respond = partial(client.respond, request)
                response = await self._call_queued(client.project_id, respond)
            else:
                response = Response.error(404, f"No server has the address {source[1]}.")
        except h11.RemoteProtocolError as error:
            response = Response.error(error.error_status_hint, f"The request is invalid: {error}.")
        except OSError:  # The guest hung up, or was too slow.
            return
        except Exception:
            log.exception("A request for metadata failed")
            response = Response.error(503, "Metadata cannot be read just now. Try again.")
        with suppress(OSError):
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await self._loop.sock_sendall(connection, _encode(http, request, response))

    async def _call_queued(self, queue: Hashable, call: Callable[[], T]) -> T:
        """Make the calls of one queue in order, and leave most of the time to others."""
        seconds = 0.0

        def timed() -> T:
            nonlocal seconds
            started = time.thread_time()
            try:
                return call()
            finally:
                seconds = time.thread_time() - started

        lock = self._queues.setdefault(queue, asyncio.Lock())
        await lock.acquire()
        try:
            return await self._loop.run_in_executor(self._threads, timed)
        finally:
            self._loop.call_later(seconds * _PAUSE_FACTOR, lock.release)


def _listen() -> socket.socket:
    listener = socket.create_server((METADATA_IP, METADATA_PORT), backlog=1024)
    listener.setblocking(False)
    return listener


async def _read_request(connection: socket.socket, http: h11.Connection) -> Request:
    method, path, body, size = "", "", b"", 0
    while True:
        match http.next_event():
            case h11.Request() as head:
                method = head.method.decode()
                path = unquote(head.target.decode().partition("?")[0])
            case h11.Data() as part:
                body += part.data
            case h11.EndOfMessage():
                return Request(method, path, body)
            case h11.NEED_DATA:
                if size >= _MAX_REQUEST_BYTES:
                    raise h11.RemoteProtocolError(f"it is over {_MAX_REQUEST_BYTES} bytes", 413)
                if size:
                    await asyncio.sleep(_READ_INTERVAL_SECONDS)
                loop = asyncio.get_running_loop()
                data = await loop.sock_recv(connection, _MAX_REQUEST_BYTES - size)
                size += len(data)
                http.receive_data(data)
            case _:
                raise ConnectionAbortedError


def _encode(http: h11.Connection, request: Request | None, response: Response) -> bytes:
    headers = [
        ("Content-Type", response.content_type),
        ("Content-Length", str(len(response.body))),
        ("Connection", "close"),
    ]
    reason = HTTPStatus(response.status).phrase
    head = http.send(h11.Response(status_code=response.status, reason=reason, headers=headers))
    return (head or b"") + (b"" if request and request.method == "HEAD" else response.body)
