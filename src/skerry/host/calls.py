"""Calling an object on another node as if it were here.

The annotations of a class say how the arguments and results of its public methods travel. A method
that returns `Iterator[bytes]` streams. One that returns a context manager stays entered while the
caller's block runs, and is left even if the caller dies. If that yields a socket, the caller gets a
socket of its own, whose bytes are carried to it.
"""

import inspect
import logging
import socket
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_origin, get_type_hints

import msgspec

from skerry.core.errors import DriverError, SkerryError, Unavailable
from skerry.core.locks import KeyedLock
from skerry.host.wire import Wire

log = logging.getLogger(__name__)

_REQUEST, _RESULT, _ERROR, _DATA = b"q", b"r", b"e", b"d"
_ENCODER = msgspec.msgpack.Encoder(enc_hook=str)  # Paths are all that it does not know.


class Method(NamedTuple):
    name: str
    function: Callable[..., Any]
    types: Mapping[str, Any]  # Of its parameters, and of "return".

    @property
    def manner(self) -> object:
        return get_origin(self.types["return"])

    @property
    def gives_socket(self) -> bool:
        return bool(self.types["return"] == AbstractContextManager[socket.socket])


class Request(msgspec.Struct):
    target: str
    method: str
    arguments: dict[str, msgspec.Raw]
    caller: str


Send = Callable[[Method, Mapping[str, object]], object]


@cache
def methods_of(*classes: type) -> dict[str, Method]:
    return {
        name: Method(name, function, get_type_hints(function))
        for each in classes
        for name, function in inspect.getmembers(each, inspect.isfunction)
        if not name.startswith("_")
    }


def proxy(classes: Sequence[type], send: Send, **known: object) -> Any:
    """Return an object with the methods of these classes. What is `known` needs no call."""
    made = _proxy_class(*classes)()
    vars(made).update(known, _send=send)
    return made


def ask(
    connect: Callable[[], Wire],
    target: str,
    method: Method,
    arguments: Mapping[str, object],
    caller: str = "",
) -> object:
    encoded = {name: msgspec.Raw(_ENCODER.encode(value)) for name, value in arguments.items()}
    request = _ENCODER.encode(Request(target, method.name, encoded, caller))
    wire = connect()
    try:
        wire.send(_REQUEST, request)
        kind, payload = _reply(wire)
    except BaseException:
        wire.close()
        raise
    if method.manner is Iterator:
        return _stream(wire, kind, payload)
    if method.gives_socket:
        return _tunnel(wire)
    if method.manner is AbstractContextManager:
        return _entered(wire)
    wire.close()
    return _decode(payload, method.types["return"])


class Switchboard:
    """The objects that other nodes may call."""

    def __init__(self, require_up: Callable[[str], object]) -> None:
        self._require_up = require_up
        self.targets: dict[str, tuple[object, Sequence[type]]] = {}
        self._running = KeyedLock()

    def answer(self, wire: Wire) -> None:
        _, payload = wire.receive()
        try:
            request = msgspec.msgpack.decode(payload, type=Request)
            # A caller that was restarted asks again, perhaps while its first call still runs.
            with self._running.hold(str(hash(payload))):
                method, result = self._call(request)
            if method.gives_socket:
                with result as connected:
                    wire.send(_RESULT)
                    wire.relay(connected)
                return
            if method.manner is Iterator:
                for chunk in result:
                    wire.send(_DATA, chunk)
                result = None
            elif method.manner is AbstractContextManager:
                wire.watch = lambda _: self._require_up(request.caller)  # It may have frozen.
                with result:
                    wire.send(_RESULT)
                    wire.receive()
                result = None
            reply = _RESULT, _ENCODER.encode(result)
        except Exception as error:
            told = _as_told(error)
            reply = _ERROR, _ENCODER.encode((type(told).__name__, str(told)))
        wire.send(*reply)

    def _call(self, request: Request) -> tuple[Method, Any]:
        target, classes = self.targets.get(request.target, (None, ()))
        if (method := methods_of(*classes).get(request.method)) is None:
            raise Unavailable(f"The node has no {request.target} that can {request.method}.")
        arguments = {k: _decode(raw, method.types[k]) for k, raw in request.arguments.items()}
        return method, getattr(target, method.name)(**arguments)


@cache
def _proxy_class(*classes: type) -> type:
    def forwarding(method: Method) -> Callable[..., object]:
        signature = inspect.signature(method.function)

        def call(self: Any, *args: object, **kwargs: object) -> object:
            arguments = signature.bind(self, *args, **kwargs).arguments
            return self._send(method, {k: v for k, v in arguments.items() if k != "self"})

        return call

    members = {name: forwarding(method) for name, method in methods_of(*classes).items()}
    return type(f"Remote{classes[0].__name__}", (), members)


def _decode(payload: bytes | msgspec.Raw, kind: Any) -> Any:
    return msgspec.msgpack.decode(payload, type=kind, dec_hook=lambda _, text: Path(text))


def _reply(wire: Wire) -> tuple[bytes, bytes]:
    kind, payload = wire.receive()
    if kind == _ERROR:
        name, text = msgspec.msgpack.decode(payload)
        raise next((each for each in _kinds() if each.__name__ == name), DriverError)(text)
    return kind, payload


def _stream(wire: Wire, kind: bytes, payload: bytes) -> Iterator[bytes]:
    with closing(wire):
        while kind == _DATA:
            yield payload
            kind, payload = _reply(wire)


@contextmanager
def _entered(wire: Wire) -> Iterator[None]:
    with closing(wire):
        yield
        wire.send(_REQUEST)
        _reply(wire)  # It fails if the other end was left early.


@contextmanager
def _tunnel(wire: Wire) -> Iterator[socket.socket]:
    near, far = socket.socketpair()

    def carry() -> None:
        with closing(wire), far:
            wire.relay(far)

    with near:
        threading.Thread(target=carry, name="tunnel", daemon=True).start()
        yield near


def _kinds(base: type[SkerryError] = SkerryError) -> Iterator[type[SkerryError]]:
    yield base
    for kind in base.__subclasses__():
        yield from _kinds(kind)


def _as_told(error: Exception) -> SkerryError:
    if isinstance(error, SkerryError):
        return error
    if isinstance(error, OSError):
        return DriverError(f"A system call failed on another node: {error.strerror or error}.")
    log.error("A call from another node failed", exc_info=error)
    return DriverError("A call to another node failed unexpectedly. Its log has details.")
