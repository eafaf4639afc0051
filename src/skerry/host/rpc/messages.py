"""The messages of a call, and the methods that can be called."""

import inspect
import socket
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, get_origin, get_type_hints

import msgspec

from skerry.host.rpc import versions

REQUEST, RESULT, ERROR, DATA = b"q", b"r", b"e", b"d"

encode = msgspec.msgpack.Encoder(enc_hook=str).encode  # Paths are all that msgspec does not know.


class Request(msgspec.Struct):
    """Every version must be able to read this, so that it can say why it refuses."""

    version: int
    caller: str  # The name of the calling node.
    target: str
    method: str
    arguments: dict[str, msgspec.Raw]


class Method(NamedTuple):
    name: str
    function: Callable[..., Any]
    signature: inspect.Signature
    types: Mapping[str, Any]  # Of its parameters, and of "return".

    @property
    def returns(self) -> object:
        """The class of its result, without type parameters."""
        return get_origin(self.types["return"])

    @property
    def yields_socket(self) -> bool:
        return bool(self.types["return"] == AbstractContextManager[socket.socket])


@cache
def methods_of(*classes: type) -> dict[str, Method]:
    """Return the public methods of these classes, by name."""
    return {
        name: Method(name, function, inspect.signature(function), get_type_hints(function))
        for each in classes
        for name, function in inspect.getmembers(each, inspect.isfunction)
        if not name.startswith("_")
    }


def decode(
    payload: bytes | msgspec.Raw,
    kind: Any,
    on_unknown: versions.OnUnknown = lambda *_: None,
) -> Any:
    """Read a value of this type. `on_unknown` is told of each field that a later version added."""
    known = versions.known_part(msgspec.msgpack.decode(payload), kind, on_unknown)
    return msgspec.convert(known, kind, dec_hook=lambda _, text: Path(text))
