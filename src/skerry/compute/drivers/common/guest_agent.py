"""A client for the QEMU guest agent. The tenant controls its replies, so they are not trusted."""

import secrets
import socket
import time
from contextlib import closing
from pathlib import Path

import msgspec

from skerry.core.errors import DriverError
from skerry.core.fields import Json
from skerry.host.unix_sockets import connect_unix_socket

CHANNEL = "org.qemu.guest_agent.0"

_RESET = b"\xff"  # It is not valid in JSON, so it makes each side drop a half-read message.
_MAX_REPLY_BYTES = 1 << 16


def execute(path: Path, command: str, arguments: Json, seconds: float) -> None:
    deadline, token = time.monotonic() + seconds, secrets.randbits(31)
    try:
        with closing(connect_unix_socket(path, seconds)) as channel:
            channel.sendall(_RESET + _request("guest-sync-delimited", {"id": token}))
            _read_until(channel, f"{token}}}\n".encode(), deadline)  # Skip any earlier reply.
            channel.sendall(_request(command, arguments))
            reply = msgspec.json.decode(_read_until(channel, b"\n", deadline), type=_Reply)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        raise DriverError("The guest's agent does not answer.") from None
    if reply.error:
        raise DriverError(f"The guest's agent refused {command}: {reply.error.desc[:200]}.")


class _Error(msgspec.Struct):
    desc: str


class _Reply(msgspec.Struct):
    error: _Error | None = None


def _request(command: str, arguments: Json) -> bytes:
    return msgspec.json.encode({"execute": command, "arguments": arguments}) + b"\n"


def _read_until(channel: socket.socket, end: bytes, deadline: float) -> bytes:
    received = b""
    while not received.endswith(end):
        if (left := deadline - time.monotonic()) <= 0 or len(received) > _MAX_REPLY_BYTES:
            raise TimeoutError
        channel.settimeout(left)
        if not (chunk := channel.recv(_MAX_REPLY_BYTES)):
            raise ConnectionResetError
        received += chunk
    return received
