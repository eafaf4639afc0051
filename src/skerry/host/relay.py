"""Copying between two sockets in both directions. It takes one thread, as TLS demands."""

import select
import socket
import ssl
import time
from contextlib import suppress

_CHUNK_BYTES = 1 << 16
_STALL_SECONDS = 60
_NOT_READY = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


def relay(first: socket.socket, second: socket.socket) -> None:
    """Return when either closes or breaks, or has left data unread for a minute."""
    directions = (_Direction(first, second), _Direction(second, first))
    first.setblocking(False)
    second.setblocking(False)
    with suppress(OSError):
        while True:
            moved = [direction.advance() for direction in directions]
            if not any(moved):
                _wait(*directions)


class _Direction:
    def __init__(self, source: socket.socket, sink: socket.socket) -> None:
        self.source, self.sink = source, sink
        self.unsent = b""
        self._read_at = 0.0

    def advance(self) -> bool:
        """Read or write once without waiting, and return whether any bytes moved."""
        try:
            if self.unsent:
                self.unsent = self.unsent[self.sink.send(self.unsent) :]
            elif data := self.source.recv(_CHUNK_BYTES):
                self.unsent, self._read_at = data, time.monotonic()
            else:
                raise ConnectionResetError
        except _NOT_READY:
            if self.unsent and time.monotonic() - self._read_at > _STALL_SECONDS:
                raise TimeoutError from None
            return False
        return True


def _wait(*directions: _Direction) -> None:
    events: dict[socket.socket, int] = {}
    for each in directions:
        end, event = (each.sink, select.POLLOUT) if each.unsent else (each.source, select.POLLIN)
        events[end] = events.get(end, 0) | event
    poll = select.poll()
    for end, wanted in events.items():
        poll.register(end, wanted)
    poll.poll(1000)
