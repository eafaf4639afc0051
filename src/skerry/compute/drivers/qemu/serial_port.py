"""The serial port of a guest under the QEMU driver.

It writes to a ring in QEMU's memory, which cannot fill the disk even while Skerry is not running.
For as long as someone uses the console, a socket takes the ring's place.
"""

import base64
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from skerry.compute.drivers.common.guest_files import CONSOLE_BYTES
from skerry.compute.drivers.qemu.qmp import Monitor
from skerry.core.errors import DriverError
from skerry.core.fields import Json

CHARDEV = "console"

_READ = ("ringbuf-read", {"device": CHARDEV, "size": CONSOLE_BYTES, "format": "base64"})


def read_ring(monitor: Monitor) -> bytes:
    try:
        return base64.b64decode(monitor.execute(*_READ))
    except DriverError:
        if not _has_ring(monitor):  # Skerry died while the console was in use.
            _use_ring(monitor)
        return b""


@contextmanager
def connected(monitor: Monitor, record: Callable[[bytes], None]) -> Iterator[socket.socket]:
    """Yield a socket to the port. Whatever the guest writes is also given to `record`."""
    (port, port_far), (client, client_far) = socket.socketpair(), socket.socketpair()
    with port, client, client_far:
        with port_far:
            monitor.execute("getfd", {"fdname": CHARDEV}, port_far)
        record(read_ring(monitor))
        record(_use_socket(monitor))
        relays = [
            threading.Thread(target=_relay, args=[port, client, record], daemon=True),
            threading.Thread(target=_relay, args=[client, port, lambda _: None], daemon=True),
        ]
        for relay in relays:
            relay.start()
        try:
            yield client_far
        finally:
            with suppress(DriverError):  # The guest may be gone.
                _use_ring(monitor)
            for end in (client, port):  # What has been sent can still be read.
                end.shutdown(socket.SHUT_RDWR)
            for relay in relays:
                relay.join()


def _relay(source: socket.socket, sink: socket.socket, record: Callable[[bytes], None]) -> None:
    with suppress(OSError):
        while data := source.recv(1 << 16):
            with suppress(OSError):  # A full disk must not end the session.
                record(data)
            with suppress(OSError):  # Output is still recorded after the client has left.
                sink.sendall(data)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _has_ring(monitor: Monitor) -> bool:
    found = monitor.execute("qom-get", {"path": f"/chardevs/{CHARDEV}", "property": "type"})
    return bool(found == "chardev-ringbuf")


def _use_ring(monitor: Monitor) -> None:
    monitor.execute(*_change("ringbuf", size=CONSOLE_BYTES))


def _use_socket(monitor: Monitor) -> bytes:
    """Switch the port to the socket, and return what was left in the ring buffer.

    Output that arrives between the read and the switch is lost. Only pausing the guest would close
    that gap, and a pause waits for its disks to be flushed.
    """
    address = {"type": "fd", "data": {"str": CHARDEV}}
    last, _ = monitor.execute_together(_READ, _change("socket", addr=address, server=False))
    return base64.b64decode(last)


def _change(kind: str, **data: object) -> tuple[str, Json]:
    return "chardev-change", {"id": CHARDEV, "backend": {"type": kind, "data": data}}
