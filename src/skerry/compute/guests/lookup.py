"""Finding a server's guests, and the one that it is using."""

from collections.abc import Iterable

from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, MAIN, RESCUE, SERVERS, Guest, Server
from skerry.core.database import Transaction
from skerry.core.errors import WrongStatus


def guests_of(tx: Transaction, server_id: str) -> list[Guest]:
    return GUESTS.all(tx, server_id=server_id)


def find_guest(tx: Transaction, server_id: str, role: str) -> Guest | None:
    return GUESTS.first(tx, server_id=server_id, role=role)


def get_guest(tx: Transaction, server_id: str, role: str) -> Guest:
    if (guest := find_guest(tx, server_id, role)) is None:
        raise WrongStatus(f"Server {server_id} has no {role} guest.")
    return guest


def guest_in_use(tx: Transaction, server_id: str) -> Guest | None:
    """Return the guest that has the server's ports and volumes whenever it runs."""
    server = SERVERS.find(tx, server_id)
    return select_guest_in_use(server, guests_of(tx, server_id)) if server else None


def select_guest_in_use(server: Server, found: Iterable[Guest]) -> Guest | None:
    """Pick the guest in use from these. A rescue guest counts only once the rescue has finished."""
    by_role = {guest.role: guest for guest in found}
    return (None if server.status == "rescuing" else by_role.get(RESCUE)) or by_role.get(MAIN)


def possibly_running(service: ComputeService, found: Iterable[Guest]) -> list[Guest]:
    """Leave out other nodes' guests that are sure to be off, so that no call waits for them."""
    return [
        each for each in found if each.role in (MAIN, RESCUE) or service.hosts.is_own(each.host)
    ]


def local_servers(service: ComputeService) -> list[tuple[Server, Guest]]:
    """Return the servers on this node's working hosts, each with the guest that it uses."""
    working = [host.name for host in service.hosts.working]
    with service.db.read() as tx:
        servers = SERVERS.all(tx, SERVERS.c.host.in_(working))
        guests = GUESTS.grouped(tx, "server_id", (server.id for server in servers))
    return [
        (each, guest) for each in servers if (guest := select_guest_in_use(each, guests[each.id]))
    ]
