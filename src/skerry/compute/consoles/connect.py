"""Connecting to a server's screen or serial port, on whichever node its guest runs."""

import socket
from contextlib import AbstractContextManager
from typing import NamedTuple, cast

from skerry.compute.drivers.protocol import ConsoleKind, Consoles
from skerry.compute.guests.lookup import guest_in_use
from skerry.compute.service import ComputeService
from skerry.compute.tables import SERVERS, Guest, Server
from skerry.core.database import Transaction
from skerry.core.errors import WrongStatus

_WITH_CONSOLE = ("active", "paused", "rescued", "resized")  # The states in which a guest is on.


class Console(NamedTuple):
    server_id: str
    kind: ConsoleKind


class NodeConsoles:
    """The consoles of this node's guests. Other nodes reach them through this class."""

    def __init__(self, service: ComputeService) -> None:
        self._service = service

    def connect(
        self, host: str, guest_id: str, kind: ConsoleKind
    ) -> AbstractContextManager[socket.socket]:
        return cast("Consoles", self._service.hypervisor(host)).open_console(guest_id, kind)


def read_console_guest(service: ComputeService, server_id: str) -> Guest:
    """Like `get_console_guest`, in a transaction of its own."""
    with service.db.read() as tx:
        return get_console_guest(tx, SERVERS.get(tx, server_id))


def connect_console(
    service: ComputeService, console: Console
) -> AbstractContextManager[socket.socket]:
    guest = read_console_guest(service, console.server_id)
    node = service.cluster.reach(service.node_of(guest), NodeConsoles)
    return node.connect(guest.host, guest.id, console.kind)


def get_console_guest(tx: Transaction, server: Server) -> Guest:
    """Return the guest whose console the server shows, or raise if that guest is not on."""
    guest = guest_in_use(tx, server.id)
    if guest is None or server.status == "deleting" or server.state not in _WITH_CONSOLE:
        raise WrongStatus(f"Server {server.id} is {server.status}, so it has no console.")
    return guest
