"""Connections between nodes, over TLS in which both ends prove that they have the cluster's key."""

import socket
import ssl
import struct
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from skerry.host.relay import relay

Watchdog = Callable[[float], object]
"""Called each second with how long the other end has been silent. It raises to end the wait."""

_HEADER = struct.Struct("!cI")  # The kind of message, and its length.
_CONNECT_SECONDS = 3
# macOS has TCP_KEEPALIVE where Linux has TCP_KEEPIDLE.
_KEEPALIVE = {"TCP_KEEPIDLE": 5, "TCP_KEEPALIVE": 5, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 5}
_SEND_SECONDS = 600


class Connection:
    """Sends and receives whole messages. A broken connection raises `OSError`."""

    def __init__(self, secured: ssl.SSLSocket, watchdog: Watchdog) -> None:
        self._socket = secured
        self.watchdog = watchdog
        secured.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        secured.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _KEEPALIVE.items():
            if option := getattr(socket, name, None):
                secured.setsockopt(socket.IPPROTO_TCP, option, value)

    def send(self, kind: bytes, payload: bytes = b"") -> None:
        self._socket.settimeout(_SEND_SECONDS)
        self._socket.sendall(_HEADER.pack(kind, len(payload)) + payload)

    def receive(self) -> tuple[bytes, bytes]:
        kind, length = _HEADER.unpack(self._read(_HEADER.size))
        return kind, self._read(length)

    def relay(self, other: socket.socket) -> None:
        """Carry a socket's bytes both ways, in place of messages, until either end closes."""
        relay(self._socket, other)

    def close(self) -> None:
        self._socket.close()

    def _read(self, length: int) -> bytes:
        self._socket.settimeout(1)
        data, heard = bytearray(), time.monotonic()
        while len(data) < length:
            try:
                part = self._socket.recv(length - len(data))
            except TimeoutError as error:
                if error.errno:  # The kernel has given the connection up.
                    raise
                self.watchdog(time.monotonic() - heard)
                continue
            if not part:
                raise ConnectionResetError("the connection was closed")
            data += part
            heard = time.monotonic()
        return bytes(data)


def split_address(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def dial(address: str, key_file: Path, watchdog: Watchdog) -> Connection:
    with socket.create_connection(split_address(address), _CONNECT_SECONDS) as plain:
        return Connection(_context(key_file, ssl.PROTOCOL_TLS_CLIENT).wrap_socket(plain), watchdog)


def accept(plain: socket.socket, key_file: Path) -> Connection:
    plain.settimeout(_CONNECT_SECONDS)
    context = _context(key_file, ssl.PROTOCOL_TLS_SERVER)
    return Connection(context.wrap_socket(plain, server_side=True), lambda _: None)


def time_limit(seconds: float) -> Watchdog:
    """Return a watchdog that gives up after this much silence."""

    def watchdog(quiet: float) -> None:
        if quiet > seconds:
            raise TimeoutError(f"it was quiet for {seconds:g} seconds")

    return watchdog


@cache
def _context(key_file: Path, side: "ssl._SSLMethod") -> ssl.SSLContext:
    context = ssl.SSLContext(side)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False  # Every node has the one certificate, and trusts no other.
    context.verify_mode = ssl.CERT_REQUIRED
    context.load_cert_chain(key_file)
    context.load_verify_locations(key_file)
    return context
