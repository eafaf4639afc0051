"""Calling an object on another node through a proxy that has the same methods."""

import socket
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from typing import Any

import msgspec

from skerry.core.errors import DriverError, SkerryError, Unavailable
from skerry.host.rpc import versions
from skerry.host.rpc.messages import (
    DATA,
    ERROR,
    REQUEST,
    Method,
    Request,
    decode,
    encode,
    methods_of,
)
from skerry.host.rpc.transport import Connection

Send = Callable[[Method, Mapping[str, object]], object]


def proxy(classes: Sequence[type], send: Send, **local: object) -> Any:
    """Return an object with the methods of these classes. Those in `local` make no call."""
    made = _proxy_class(*classes)()
    vars(made).update(local, _send=send)
    return made


def call(
    connect: Callable[[], Connection],
    target: str,
    method: Method,
    arguments: Mapping[str, object],
    caller: str = "that called",  # It completes "the node", where the name is not known.
) -> object:
    """Make one call on a connection of its own, and return its result or raise its error."""
    encoded = {name: msgspec.Raw(encode(value)) for name, value in arguments.items()}
    request = encode(Request(versions.VERSION, caller, target, method.name, encoded))
    connection = connect()
    try:
        connection.send(REQUEST, request)
        kind, payload = _reply(connection)
    except BaseException:
        connection.close()
        raise
    if method.returns is Iterator:
        return _stream(connection, kind, payload)
    if method.yields_socket:
        return _tunnel(connection)
    if method.returns is AbstractContextManager:
        return _entered(connection)
    connection.close()
    try:
        return decode(payload, method.types["return"])
    except msgspec.ValidationError as error:
        raise Unavailable(
            f"The node {caller} cannot read the answer to the call {method.name} of {target}: "
            f"{error}. If it runs an earlier release than the other node, upgrade it."
        ) from None


def error_classes(base: type[SkerryError] = SkerryError) -> Iterator[type[SkerryError]]:
    yield base
    for subclass in base.__subclasses__():
        yield from error_classes(subclass)


@cache
def _proxy_class(*classes: type) -> type:
    def forwarding(method: Method) -> Callable[..., object]:
        def forward(self: Any, *args: object, **kwargs: object) -> object:
            arguments = method.signature.bind(self, *args, **kwargs).arguments
            return self._send(method, {k: v for k, v in arguments.items() if k != "self"})

        return forward

    members = {name: forwarding(method) for name, method in methods_of(*classes).items()}
    return type(f"Remote{classes[0].__name__}", (), members)


def _reply(connection: Connection) -> tuple[bytes, bytes]:
    kind, payload = connection.receive()
    if kind == ERROR:
        name, text = msgspec.msgpack.decode(payload)
        raise next((each for each in error_classes() if each.__name__ == name), DriverError)(text)
    return kind, payload


def _stream(connection: Connection, kind: bytes, payload: bytes) -> Iterator[bytes]:
    with closing(connection):
        while kind == DATA:
            yield payload
            kind, payload = _reply(connection)


@contextmanager
def _entered(connection: Connection) -> Iterator[None]:
    with closing(connection):
        yield
        connection.send(REQUEST)
        _reply(connection)  # This raises if the other end has left the block early.


@contextmanager
def _tunnel(connection: Connection) -> Iterator[socket.socket]:
    near, far = socket.socketpair()

    def relay() -> None:
        with closing(connection), far:
            connection.relay(far)

    with near:
        threading.Thread(target=relay, name="tunnel", daemon=True).start()
        yield near
