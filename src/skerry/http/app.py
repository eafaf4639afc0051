"""The ASGI application: from a request to its handler, and from the result to a reply.

Bytes move on the event loop, so a slow client holds no thread. Handlers run on threads, in one
transaction each. Reads, each service's writes and password hashes have separate threads, so that a
burst of one kind does not delay the others. A brief read needs none. Whatever may be slow, such as
a call to a driver or a file transfer, runs in no transaction, on threads shared among projects.
"""

import asyncio
import logging
import re
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeVar

import falcon.asgi
import msgspec
from falcon.asgi import Request, Response
from sqlalchemy.exc import OperationalError

from skerry.core import logs, waiting
from skerry.core.context import Caller, OutsideCallNeeded
from skerry.core.database import Database, Transaction
from skerry.core.errors import (
    Forbidden,
    Invalid,
    MethodNotAllowed,
    NotFound,
    SkerryError,
    TooLarge,
    Unavailable,
)
from skerry.core.fairness import FairPool, WorkSettings
from skerry.http import bodies, ids, in_process
from skerry.http.call import Call, Query, Receiver, Reply
from skerry.http.error_formats import ErrorFormat, keystone_error
from skerry.http.in_process import Admitted, DryRun, Window
from skerry.http.microversions import UNVERSIONED
from skerry.http.policy import ANYONE
from skerry.http.reads import Reads
from skerry.http.routes import Api, Route, by_body, by_method
from skerry.http.threads import run_on
from skerry.http.websocket import WebSocket

log = logging.getLogger(__name__)

T = TypeVar("T")
Receive = Callable[[], Awaitable[Any]]
Asgi = Callable[[Any, Receive, Any], Awaitable[None]]
Authenticate = Callable[[Transaction, str | None, str, str], Caller]  # Token, method and path.
CountRequest = Callable[[str, str, int, float], None]  # Service, method, status and seconds.
_Handled = tuple[Route, Any, Transaction]

MAX_URL_LENGTH = 30_000
MAX_TERMS = 900
_TIMEOUT_SECONDS = 120  # The timeout for the next part of a body, and for a lock.
_CHUNK_BYTES = 1 << 20


class Mounted(Protocol):
    """An ASGI application that answers everything under one prefix."""

    async def __call__(self, scope: Any, receive: Receive, send: Any) -> None: ...

    def close(self) -> None: ...


class Application:
    def __init__(
        self,
        db: Database,
        authenticate: Authenticate,
        apis: Mapping[Api, object],
        count_request: CountRequest,
        public_url: str | None = None,
        mounted: Mapping[str, Mounted] = {},
        work: WorkSettings | None = None,
    ) -> None:
        """`apis` gives each API the service that its handlers work with."""
        self._mounted = mounted
        self._db = db
        self._authenticate = authenticate
        self._apis = {api.prefix: (api, service) for api, service in apis.items()}
        self._count_request = count_request
        self._public_url = public_url
        self._reads = Reads(db)
        self._writes = {api: ThreadPoolExecutor(2, "write") for api in apis}
        self._hashes = ThreadPoolExecutor(2, "hash")
        self._slow = FairPool("slow", work or WorkSettings())
        self._falcon = falcon.asgi.App()
        self._falcon.add_sink(self._respond)

    async def __call__(self, scope: Any, receive: Receive, send: Any) -> None:
        application = self._mounted.get(_prefix(scope["path"]))
        if scope["type"] != "websocket":
            await (application or self._falcon)(scope, with_timeouts(scope, receive), send)
        elif application:
            await application(scope, receive, send)
        else:
            await WebSocket(scope, receive, send).refuse(404, "There is no WebSocket here.")

    def permits(self, caller: Caller, method: str, path: str, action: str | None = None) -> bool:
        """Whether the route table lets a caller make a request, at the highest microversion."""
        api, _ = self._apis[prefix := _prefix(path)]
        version = api.versions.highest if api.versions else UNVERSIONED
        routes = by_method(api.find(path.removeprefix(prefix))[0], method, version)
        try:
            api.admit(by_body(routes, {action: None}, version), caller)
        except Forbidden:
            return False
        return True

    def close(self) -> None:
        self._slow.close()
        self._reads.close()
        for threads in (*self._writes.values(), self._hashes):
            threads.shutdown(wait=False, cancel_futures=True)
        for application in self._mounted.values():
            application.close()

    async def _respond(self, req: Request, resp: Response | None, **kwargs: Any) -> None:
        assert resp is not None
        request, response = req, resp  # Falcon's protocol fixes the parameters' names.
        request_id, began = f"req-{uuid.uuid4()}", time.monotonic()
        logs.request_id.set(request_id)
        response.set_header("x-openstack-request-id", request_id)
        response.set_header("x-compute-request-id", request_id)
        api, service = self._apis.get(_prefix(request.path), (None, None))
        try:
            if api is None:
                raise NotFound(f"The services are at {', '.join(self._apis)}.")
            reply = await self._dispatch(api, service, request, response)
        except Admitted:
            return
        except Exception as error:
            if isinstance(asked := in_process.asked_in(request.scope), DryRun):
                asked.refusal = explain(error)
                return
            error_format = api.error_format if api else ErrorFormat(keystone_error)
            status, body = error_format.render(explain(error))
            reply = Reply(body, status)
        self._send(reply, request, response)
        if api:
            seconds = time.monotonic() - began
            self._count_request(api.prefix[1:], request.method, response.status_code, seconds)

    async def _dispatch(self, api: Api, service: object, request: Request, out: Response) -> Reply:
        parameters = _query_parameters(request)
        full_path = request.path.removeprefix(api.prefix)
        path, project_id = api.split_project(modern := api.current_path(full_path))
        routes, fields = api.find(path)
        version = UNVERSIONED
        if api.versions and routes[0].base:
            is_former = modern != full_path
            version = api.versions.choose(
                lambda name: None if is_former else request.get_header(name)
            )
            out.set_headers(api.versions.reply_headers(version))
        query = Query(parameters, version)
        try:
            routes = by_method(routes, request.method, version)
        except MethodNotAllowed as error:
            # A path that ends in a slash may have an empty id, which is not found.
            raise NotFound(str(error)) if path.endswith("/") else error from None
        # Routes with the same path and method agree on the options that are read below.
        kind = routes[0]
        writes = kind.may_write
        raw = await read_body(request) if kind.method != "GET" and not kind.upload else b""
        origin = self._public_url or f"{request.scheme}://{request.netloc}"
        pauses: list[float] = []
        outside_results: list[Future[Any]] = []
        caller = Caller()
        extra = in_process.asked_in(request.scope)
        window = extra if isinstance(extra, Window) else None

        def handle(transaction: AbstractContextManager[Transaction]) -> _Handled:
            nonlocal caller
            with transaction as tx:
                caller = self._identify(request, None if writes else tx, kind.allow is ANYONE)
                if project_id and kind.allow is not ANYONE and project_id != caller.project_id:
                    raise Invalid(f"The URL names project {project_id}, and the token another.")
                document = bodies.parse(raw) if kind.action else None
                route = by_body(routes, document, version)
                api.admit(route, caller)
                if route.body_type is not None:
                    document = document or bodies.parse(raw)
                api.refuse_unknown(route, version, parameters, document)
                asked = (service, tx, caller, version, query, request.get_header)
                place = (origin, api.prefix, route.base, full_path)
                client = (
                    str((request.scope.get("client") or [""])[0]),
                    pauses.append,
                    request.method,
                    window,
                )
                call = Call(*asked, *place, *client, outside_results=iter(outside_results))
                if route.body_type is None:
                    result = route.handler(call, **fields)
                    if parameters and api.refuses_ignored_filters(route, result):
                        query.refuse_ignored()
                else:
                    result = _call_with_body(route, call, fields, document)
                if isinstance(extra, DryRun):
                    in_process.end_dry_run(tx)
                return route, result, tx

        try:
            while True:
                try:
                    route, result, tx = await self._schedule(api, kind, handle)
                    break
                except OutsideCallNeeded as needed:
                    if isinstance(extra, DryRun):
                        raise Admitted from None
                    outside_results.append(await self._run_slow(api, caller, needed.call))
        finally:
            if any(pauses):
                await asyncio.sleep(sum(pauses))
        for follow_up in tx.follow_ups:
            (await self._run_slow(api, caller, follow_up)).result()
        if route.upload:
            await self._receive(request, result, caller)
            result = None
        if not isinstance(result, Reply):
            return Reply(result, route.status)
        if result.download is not None and request.method != "HEAD":
            out.stream = self._stream(result.download.chunks, caller)
        return replace(result, status=result.status or route.status)

    def _schedule(
        self, api: Api, kind: Route, handle: Callable[[AbstractContextManager[Transaction]], T]
    ) -> Awaitable[T]:
        """Give a handler its kind of transaction, and its kind of thread."""
        if not kind.may_write:
            return self._reads.run(kind, handle)
        threads = self._hashes if kind.slow else self._writes[api]
        return run_on(threads, partial(self._db.write_repeatable, handle))

    async def _run_slow(self, api: Api, caller: Caller, work: Callable[[], object]) -> Future[Any]:
        """Run a slow call in the caller's share of threads, and return its result or its error."""
        made: Future[Any] = Future()
        async with self._slow.slot(api.prefix, caller.project_id) as slot:
            try:
                made.set_result(await waiting.run(slot, work, _TIMEOUT_SECONDS))
            except Exception as error:
                made.set_exception(error)
        return made

    def _identify(self, request: Request, reading: Transaction | None, public: bool) -> Caller:
        """Authenticate a request. A write uses a separate read, so a bad token takes no lock."""
        if public:
            return Caller()
        asked = request.get_header("X-Auth-Token"), request.method, request.path
        if reading:
            return self._authenticate(reading, *asked)
        with self._db.read() as tx:
            return self._authenticate(tx, *asked)

    async def _receive(self, request: Request, receiver: Receiver, caller: Caller) -> None:
        try:
            while chunk := await request.stream.read(_CHUNK_BYTES):
                await self._transfer(caller, partial(receiver.write, chunk))
            await self._transfer(caller, receiver.finish)
        except BaseException:
            await asyncio.shield(self._transfer(caller, receiver.abort))
            raise

    async def _stream(self, chunks: Iterator[bytes], caller: Caller) -> AsyncIterator[bytes]:
        while chunk := await self._transfer(caller, lambda: next(chunks, b"")):
            yield chunk

    async def _transfer(self, caller: Caller, work: Callable[[], T]) -> T:
        return await self._slow.call("transfers", caller.project_id, work)

    def _send(self, reply: Reply, request: Request, response: Response) -> None:
        status = response.status = reply.status or 200
        response.set_headers(reply.headers)
        if reply.download is not None:
            response.content_type = "application/octet-stream"
            response.content_length = reply.download.size
        elif reply.body is not None:
            response.data = msgspec.json.encode(reply.body)
        else:
            response.data = reply.data
        level = logging.DEBUG if request.method == "GET" and status < 500 else logging.INFO
        log.log(level, "%s %r %s", request.method, request.path, status)


def with_timeouts(scope: Any, receive: Receive) -> Receive:
    # Falcon waits for the first part of the body. Give it an empty one, so a refusal is prompt.
    opening = [{"type": "http.request", "body": b"", "more_body": True}]

    async def receive_whole() -> Any:
        if opening and scope["type"] == "http":
            return opening.pop()
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                event = await receive()
        except TimeoutError:
            raise Invalid(f"None of the body came for {_TIMEOUT_SECONDS} seconds.") from None
        # Falcon would end the stream quietly, and half an upload would pass for a whole one.
        if event["type"] == "http.disconnect":
            raise Invalid("The connection closed before the body was complete.")
        return event

    return receive_whole


def _prefix(path: str) -> str:
    return "/".join(path.split("/", 2)[:2])


def _call_with_body(
    route: Route, call: Call[object], fields: Mapping[str, str], document: Any
) -> Any:
    def handle(one: Any) -> Any:
        body = bodies.convert(one, route.body_type, route.envelope, version=call.version)
        return route.handler(call, **fields, body=body)

    if route.bulk and route.envelope and (several := bodies.several(document, route.envelope)):
        return {f"{route.envelope}s": [handle(one)[route.envelope] for one in several]}
    return handle(document)


async def read_body(request: Request) -> bytes:
    if (request.content_length or 0) <= bodies.MAX_BYTES:
        raw = await request.stream.read(bodies.MAX_BYTES + 1)
        if len(raw) <= bodies.MAX_BYTES:
            return raw
    raise TooLarge(f"The body is larger than {bodies.MAX_BYTES} bytes.")


def _query_parameters(request: Request) -> dict[str, list[str]]:
    if "\0" in request.path or "%00" in request.query_string:
        raise Invalid("The URL holds a NUL character.")
    if len(request.path) + len(request.query_string) > MAX_URL_LENGTH:
        raise TooLarge(f"The URL is longer than {MAX_URL_LENGTH} characters.")
    values = {
        name: [ids.as_stored(name, each) for each in ([text] if isinstance(text, str) else text)]
        for name, text in request.params.items()
    }
    # Each value may become a condition, and SQLite allows only a thousand.
    if sum(1 + text.count(",") for each in values.values() for text in each) > MAX_TERMS:
        raise Invalid(f"The query has more than {MAX_TERMS} values, counting those between commas.")
    return values


def explain(error: Exception) -> SkerryError:
    """Return what to tell the client. An unexpected error is logged."""
    if isinstance(error, SkerryError):
        return error
    if isinstance(error, falcon.HTTPBadRequest):
        return Invalid(error.description)
    log.error("A request failed", exc_info=error)
    if isinstance(error, OperationalError):
        is_full = re.search("disk is full|No space left", str(error.orig))
        cause = "its disk is full" if is_full else "it does not answer"
        return Unavailable(f"The database cannot be used at the moment: {cause}.")
    if isinstance(error, OSError):
        return Unavailable(f"A system call failed: {error.strerror}.")
    return SkerryError(f"Skerry failed unexpectedly. Its log has {logs.request_id.get()}.")
