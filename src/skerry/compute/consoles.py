"""Who may use a server's screen or serial port, and connecting to it on whichever node it runs."""

import socket
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, cast

from skerry.compute import console_tokens, guests, hardware
from skerry.compute.actions import ComputeContext
from skerry.compute.drivers.protocol import ConsoleKind, Consoles
from skerry.compute.service import ComputeService
from skerry.compute.settings import ConsoleSettings
from skerry.compute.tables import SERVERS, Guest, Server
from skerry.core.backend import Blocker
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, Unauthenticated, Unavailable, WrongStatus

NOVNC_PAGE = "vnc_lite.html"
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


def create_token(ctx: ComputeContext, server_id: str, kind: ConsoleKind) -> str:
    """Return the secret that opens a console of a server that the caller may use."""
    service, server = ctx.service, ctx.owned(SERVERS, server_id)
    guest = _running_guest(ctx.tx, server)
    service.hypervisor(guest.host)  # It raises if the host is down.
    if kind == "vnc" and hardware.devices_of(guest).video_model is None:
        raise Invalid(f"Server {server.id} has no video device. Use its serial console.")
    # A client's test suite may ask a simulated cloud for a URL, and needs no viewer for that.
    if kind == "vnc" and not service.cluster.own.simulated:
        require_novnc(service.settings.console)
    return console_tokens.issue(ctx.tx, server.id, kind, service.settings.console.token_ttl)


def authenticate(service: ComputeService, secret: str) -> Console:
    with service.db.read() as tx:
        token = console_tokens.lookup(tx, secret)
        server = SERVERS.find(tx, token.server_id)
    if server is None or server.status == "deleting":
        raise Unauthenticated(console_tokens.NOT_VALID)
    return Console(server.id, cast("ConsoleKind", token.kind))


def running_guest(service: ComputeService, server_id: str) -> Guest:
    with service.db.read() as tx:
        return _running_guest(tx, SERVERS.get(tx, server_id))


def connect(service: ComputeService, console: Console) -> AbstractContextManager[socket.socket]:
    guest = running_guest(service, console.server_id)
    node = service.cluster.reach(service.node_of(guest), NodeConsoles)
    return node.connect(guest.host, guest.id, console.kind)


def novnc_gap(settings: ConsoleSettings) -> Blocker | None:
    if Path(settings.novnc_dir, NOVNC_PAGE).is_file():
        return None
    remedy = "sudo apt-get install novnc, or set compute.console.novnc_dir"
    return Blocker(f"noVNC is not installed in {settings.novnc_dir}", remedy)


def require_novnc(settings: ConsoleSettings) -> None:
    if blocker := novnc_gap(settings):
        raise Unavailable(f"Guests' screens cannot be shown: {blocker.problem} ({blocker.remedy}).")


def _running_guest(tx: Transaction, server: Server) -> Guest:
    guest = guests.in_use(tx, server.id)
    if guest is None or server.status == "deleting" or server.state not in _WITH_CONSOLE:
        raise WrongStatus(f"Server {server.id} is {server.status}, so it has no console.")
    return guest
