"""The ASGI application: from a request to its handler, and from the result to a reply.

Bytes move on the event loop, so a slow client holds no thread. Handlers run on threads, in one
transaction each. Reads, writes, password hashes and file transfers have separate threads, so that
a burst of one kind does not delay the others.
"""

import asyncio
import contextvars
import logging
import os
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from typing import Any, BinaryIO, TypeVar

import falcon.asgi
import msgspec
from falcon.asgi import Request, Response
from sqlalchemy.exc import OperationalError

from skerry.core import logs
from skerry.core.context import Caller
from skerry.core.database import Database, Transaction
from skerry.core.errors import Invalid, NotFound, SkerryError, TooLarge, Unavailable
from skerry.http import bodies
from skerry.http.call import Call, Query, Receiver, Reply
from skerry.http.dialects import Dialect, keystone_error
from skerry.http.routes import ANYONE, Api, by_body, by_method
from skerry.http.versions import UNVERSIONED

log = logging.getLogger(__name__)

T = TypeVar("T")
Authenticate = Callable[[Transaction, str | None], Caller]

_CHUNK_BYTES = 1 << 20


class Application:
    def __init__(self, db: Database, authenticate: Authenticate, apis: Mapping[Api, object]):
        """`apis` gives each API the service that its handlers work with."""
        self._db = db
        self._authenticate = authenticate
        self._apis = {api.prefix: (api, service) for api, service in apis.items()}
        self._reads = ThreadPoolExecutor(4, "read")
        self._writes = ThreadPoolExecutor(2, "write")
        self._hashes = ThreadPoolExecutor(2, "hash")
        self._transfers = ThreadPoolExecutor(4, "transfer")
        self._falcon = falcon.asgi.App()
        self._falcon.add_sink(self._respond)

    async def __call__(self, scope: Any, receive: Callable[[], Awaitable[Any]], send: Any) -> None:
        async def receive_whole() -> Any:
            # Falcon would end the stream quietly, and half an upload would pass for a whole one.
            if (event := await receive())["type"] == "http.disconnect":
                raise Invalid("The connection closed before the body was complete.")
            return event

        await self._falcon(scope, receive_whole, send)

    def close(self) -> None:
        for threads in (self._reads, self._writes, self._hashes, self._transfers):
            threads.shutdown(wait=False, cancel_futures=True)

    async def _respond(self, req: Request, resp: Response | None, **kwargs: Any) -> None:
        assert resp is not None
        request, response = req, resp  # Falcon's protocol fixes the parameters' names.
        request_id = f"req-{uuid.uuid4()}"
        logs.request_id.set(request_id)
        response.set_header("x-openstack-request-id", request_id)
        response.set_header("x-compute-request-id", request_id)
        api, service = self._apis.get("/".join(request.path.split("/", 2)[:2]), (None, None))
        try:
            if request.path == "/healthcheck":
                reply = Reply({"status": "ok"}, 200)
            elif api is None:
                raise NotFound(f"The services are at {', '.join(self._apis)}.")
            else:
                reply = await self._dispatch(api, service, request, response)
        except Exception as error:
            dialect = api.dialect if api else Dialect(keystone_error)
            status, body = dialect.tell(_explain(error))
            reply = Reply(body, status)
        self._send(reply, request, response)

    async def _dispatch(self, api: Api, service: object, request: Request, out: Response) -> Reply:
        if "\0" in request.path or "%00" in request.query_string:
            raise Invalid("The URL holds a NUL character.")
        full_path = request.path.removeprefix(api.prefix)
        path, project_id = api.split_project(full_path)
        routes, fields = api.find(path)
        version = UNVERSIONED
        if api.versions and routes[0].base:
            version = api.versions.choose(request.get_header)
            out.set_headers(api.versions.reply_headers(version))
        routes = by_method(routes, request.method, version)
        kind = routes[0]  # Routes that share a path and a method are alike in what follows.
        writes = kind.method != "GET"
        raw = await _read_body(request) if writes and not kind.upload else b""

        def handle() -> Any:
            with self._db.write() if writes else self._db.read() as tx:
                caller = self._identify(request, None if writes else tx, kind.allow is ANYONE)
                if project_id and kind.allow is not ANYONE and project_id != caller.project_id:
                    raise Invalid(f"The URL names project {project_id}, and the token another.")
                document = bodies.parse(raw) if kind.action else None
                route = by_body(routes, document, version)
                route.allow.require(caller)
                arguments: dict[str, Any] = dict(fields)
                if route.body_type is not None:
                    document = document or bodies.parse(raw)
                    arguments["body"] = bodies.convert(document, route.body_type, route.envelope)
                place = (f"{request.scheme}://{request.netloc}", api.prefix, route.base, full_path)
                call = Call(
                    service, tx, caller, version, _query(request), request.get_header, *place
                )
                return route, route.handler(call, **arguments)

        threads = self._hashes if kind.slow else self._writes if writes else self._reads
        route, result = await _run(threads, handle)
        if route.upload:
            await self._receive(request, result)
            result = None
        reply = result if isinstance(result, Reply) else Reply(result)
        return Reply(reply.body, reply.status or route.status, reply.headers, reply.file)

    def _identify(self, request: Request, reading: Transaction | None, public: bool) -> Caller:
        """A request that writes is authenticated apart, so that a bad one takes no lock."""
        if public:
            return Caller()
        token = request.get_header("X-Auth-Token")
        if reading:
            return self._authenticate(reading, token)
        with self._db.read() as tx:
            return self._authenticate(tx, token)

    async def _receive(self, request: Request, receiver: Receiver) -> None:
        try:
            while chunk := await request.stream.read(_CHUNK_BYTES):
                await _run(self._transfers, partial(receiver.write, chunk))
            await _run(self._transfers, receiver.finish)
        except BaseException:
            await asyncio.shield(_run(self._transfers, receiver.abort))
            raise

    async def _stream(self, file: BinaryIO) -> AsyncIterator[bytes]:
        with file:
            while chunk := await _run(self._transfers, partial(file.read, _CHUNK_BYTES)):
                yield chunk

    def _send(self, reply: Reply, request: Request, response: Response) -> None:
        status = response.status = reply.status or 200
        response.set_headers(reply.headers)
        if reply.file is not None:
            response.content_type = "application/octet-stream"
            response.content_length = os.fstat(reply.file.fileno()).st_size
            if request.method == "HEAD":
                reply.file.close()
            else:
                response.stream = self._stream(reply.file)
        elif reply.body is not None:
            response.data = msgspec.json.encode(reply.body)
        level = logging.DEBUG if request.method == "GET" and status < 500 else logging.INFO
        log.log(level, "%s %r %s", request.method, request.path, status)


def _run(threads: Executor, work: Callable[[], T]) -> Awaitable[T]:
    return asyncio.get_running_loop().run_in_executor(threads, contextvars.copy_context().run, work)


async def _read_body(request: Request) -> bytes:
    raw = await request.stream.read(bodies.MAX_BYTES + 1)
    if len(raw) > bodies.MAX_BYTES:
        raise TooLarge(f"The body is larger than {bodies.MAX_BYTES} bytes.")
    return raw


def _query(request: Request) -> Query:
    items = request.params.items()
    return Query({name: value if isinstance(value, list) else [value] for name, value in items})


def _explain(error: Exception) -> SkerryError:
    if isinstance(error, SkerryError):
        return error
    if isinstance(error, falcon.HTTPBadRequest):
        return Invalid(error.description)
    log.error("A request failed", exc_info=error)
    if isinstance(error, OperationalError):
        return Unavailable("The database cannot be used at the moment. Nothing was changed.")
    if isinstance(error, OSError):
        return Unavailable(f"A system call failed: {error.strerror}.")
    return SkerryError(f"Skerry failed unexpectedly. Its log has {logs.request_id.get()}.")
