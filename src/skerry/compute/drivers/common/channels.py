"""The sockets of a live migration.

A guest's QEMU can reach no node. So at both ends it uses Unix sockets in the guest's directory, and
Skerry relays between them, over the cluster's TLS if they are on two nodes.
"""

import logging
import os
import pwd
import socket
import stat
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import get_args

from skerry.compute.drivers.live_migration import Channel, Transfer
from skerry.core import files
from skerry.core.errors import DriverError, SkerryError
from skerry.host.relay import relay
from skerry.host.unix_sockets import short_address

log = logging.getLogger(__name__)

DIRECTORY = Path("migration")  # Below the guest's directory.

_QEMU_USER = "nobody"


def path_of(channel: Channel) -> Path:
    return DIRECTORY / f"{channel}.sock"


def prepare_incoming(guest_directory: Path) -> None:
    """Make the directory in which QEMU creates the sockets that it listens on."""
    _give_to_qemu(_new_directory(guest_directory))


def connect(guest_directory: Path, channel: Channel) -> socket.socket:
    """Connect to a socket of QEMU's. A compromised one could put a link to any other there."""
    descriptor = os.open(guest_directory / path_of(channel), os.O_PATH | os.O_NOFOLLOW)
    with ExitStack() as opened, ExitStack() as on_failure:
        opened.callback(os.close, descriptor)
        found = os.fstat(descriptor)
        if not stat.S_ISSOCK(found.st_mode) or found.st_uid != pwd.getpwnam(_QEMU_USER).pw_uid:
            raise DriverError("The guest does not wait for a migration.")
        connection = on_failure.enter_context(socket.socket(socket.AF_UNIX))
        connection.connect(f"/proc/self/fd/{descriptor}")
        on_failure.pop_all()
        return connection


@contextmanager
def forwarding(guest_directory: Path, transfer: Transfer) -> Iterator[None]:
    """Listen on each channel, and relay its connections to the destination."""
    _new_directory(guest_directory)
    with ExitStack() as stack:
        for channel in get_args(Channel):
            listener = stack.enter_context(socket.socket(socket.AF_UNIX))
            with short_address(path := guest_directory / path_of(channel)) as address:
                listener.bind(address)
            path.chmod(0o600)
            if channel != "control":
                _give_to_qemu(path)
            listener.listen()
            stack.callback(listener.shutdown, socket.SHUT_RDWR)  # This ends the wait in `accept`.
            threading.Thread(
                target=_accept, args=[listener, channel, transfer], name="migration", daemon=True
            ).start()
        yield


def remove(guest_directory: Path) -> None:
    files.remove_tree(guest_directory / DIRECTORY)


def _new_directory(guest_directory: Path) -> Path:
    remove(guest_directory)
    (directory := guest_directory / DIRECTORY).mkdir()
    for each in (guest_directory, directory):  # Whatever the umask is, QEMU must pass through.
        each.chmod(0o711)
    return directory


def _give_to_qemu(path: Path) -> None:
    os.chown(path, pwd.getpwnam(_QEMU_USER).pw_uid, -1)


def _accept(listener: socket.socket, channel: Channel, transfer: Transfer) -> None:
    with suppress(OSError):
        while True:
            near, _ = listener.accept()
            threading.Thread(
                target=_forward, args=[near, channel, transfer], name="migration", daemon=True
            ).start()


def _forward(near: socket.socket, channel: Channel, transfer: Transfer) -> None:
    try:
        with near, transfer.connect(channel) as far:
            relay(near, far)
    except (SkerryError, OSError) as error:  # The hypervisor sees the stream end, and gives up.
        log.warning("The channel for a migration's %s could not be opened: %s", channel, error)
