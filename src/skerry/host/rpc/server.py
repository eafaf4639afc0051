"""Answering the calls of other nodes."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import msgspec

from skerry.core.errors import DriverError, SkerryError, Unavailable
from skerry.core.locks import KeyedLock
from skerry.host.rpc import versions
from skerry.host.rpc.messages import (
    DATA,
    ERROR,
    RESULT,
    Method,
    Request,
    decode,
    encode,
    methods_of,
)
from skerry.host.rpc.transport import Connection

log = logging.getLogger(__name__)


class Target(NamedTuple):
    implementation: object
    classes: Sequence[type]  # Only their methods can be called.


class RpcServer:
    """Holds the objects that a node exports, by the names that calls use for them."""

    def __init__(self, node: str, require_up: Callable[[str], object]) -> None:
        self.targets: dict[str, Target] = {}
        self._node = node
        self._require_up = require_up
        self._running = KeyedLock()

    def export(self, name: str, implementation: object, *classes: type) -> None:
        """Let other nodes call the methods of these classes, or else of the object's own."""
        self.targets[name] = Target(implementation, classes or [type(implementation)])

    def answer(self, connection: Connection) -> None:
        """Read one call, make it, and send its result or its error."""
        _, payload = connection.receive()
        try:
            request = msgspec.msgpack.decode(payload, type=Request)
            # A caller that was restarted asks again, perhaps while its first call still runs.
            with self._running.hold(str(hash(payload))):
                method, result = self._dispatch(request)
            if method.yields_socket:
                with result as connected:
                    connection.send(RESULT)
                    connection.relay(connected)
                return
            if method.returns is Iterator:
                for chunk in result:
                    connection.send(DATA, chunk)
                result = None
            elif method.returns is AbstractContextManager:
                # A caller that has frozen keeps its connection open, but stops its heartbeat.
                connection.watchdog = lambda _: self._require_up(request.caller)
                with result:
                    connection.send(RESULT)
                    connection.receive()
                result = None
            reply = RESULT, encode(result)
        except Exception as error:
            expected = _as_expected(error)
            reply = ERROR, encode((type(expected).__name__, str(expected)))
        connection.send(*reply)

    def _dispatch(self, request: Request) -> tuple[Method, Any]:
        versions.require_neighbours(self._node, versions.VERSION, request.caller, request.version)
        implementation, classes = self.targets.get(request.target, (None, ()))
        if (method := methods_of(*classes).get(request.method)) is None:
            if request.version > versions.VERSION:
                raise self._lacks(request, "the call")
            raise Unavailable(f"The node has no {request.target} that can {request.method}.")
        # Pass by position, as a local caller does. An implementation may rename its parameters.
        bound = method.signature.bind(None, **self._arguments(request, method))
        return method, getattr(implementation, method.name)(*bound.args[1:], **bound.kwargs)

    def _arguments(self, request: Request, method: Method) -> dict[str, object]:
        """Decode the arguments. What a later version added is skipped only if it is empty."""

        def require_empty(name: str, value: object) -> None:
            if value:
                raise self._lacks(request, f"'{name}' in the call")

        arguments = {}
        for name, raw in request.arguments.items():
            if name not in method.types:
                require_empty(name, msgspec.msgpack.decode(raw))
                continue
            try:
                arguments[name] = decode(raw, method.types[name], require_empty)
            except msgspec.ValidationError:
                if request.version > versions.VERSION:
                    raise self._lacks(request, f"that value of '{name}' in the call") from None
                raise
        return arguments

    def _lacks(self, request: Request, what: str) -> Unavailable:
        return versions.needs_upgrade(self._node, f"{what} {request.method} of {request.target}")


def _as_expected(error: Exception) -> SkerryError:
    """Return what to tell the caller. An unexpected error is logged here."""
    if isinstance(error, SkerryError):
        return error
    if isinstance(error, OSError):
        return DriverError(f"A system call failed on another node: {error.strerror or error}.")
    log.error("A call from another node failed", exc_info=error)
    return DriverError("A call to another node failed unexpectedly. Its log has details.")
