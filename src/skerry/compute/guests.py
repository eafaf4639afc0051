"""The rows of a server's guests, and which of them is which.

Nothing is changed in place. A resize or a rebuild makes the next guest beside the main one and
then swaps their roles, so until the previous one is discarded there is always a way back.
"""

from collections.abc import Iterable

from msgspec import structs

from skerry.compute.service import ComputeService
from skerry.compute.tables import (
    GUESTS,
    MAIN,
    PREVIOUS,
    RESCUE,
    SERVERS,
    STALE,
    Guest,
    Server,
    shape_of,
)
from skerry.core.database import Transaction
from skerry.core.errors import WrongStatus
from skerry.core.table import new_id
from skerry.network import bindings
from skerry.network.tables import PORTS
from skerry.volume import attachments


def of(tx: Transaction, server_id: str) -> list[Guest]:
    return GUESTS.all(tx, server_id=server_id)


def find(tx: Transaction, server_id: str, role: str) -> Guest | None:
    return GUESTS.first(tx, server_id=server_id, role=role)


def get(tx: Transaction, server_id: str, role: str) -> Guest:
    if (guest := find(tx, server_id, role)) is None:
        raise WrongStatus(f"Server {server_id} has no {role} guest.")
    return guest


def in_use(tx: Transaction, server_id: str) -> Guest | None:
    """Return the guest that has the server's ports and volumes whenever it runs."""
    server = SERVERS.find(tx, server_id)
    return chosen(server, of(tx, server_id)) if server else None


def chosen(server: Server, found: Iterable[Guest]) -> Guest | None:
    """Pick the guest that is `in_use`. During a rescue that is the main one, until the end."""
    by_role = {guest.role: guest for guest in found}
    return (None if server.status == "rescuing" else by_role.get(RESCUE)) or by_role.get(MAIN)


def perhaps_on(service: ComputeService, found: Iterable[Guest]) -> list[Guest]:
    """Leave out another node's spare guests. They are off, so nothing need wait for that node."""
    return [
        each for each in found if each.role in (MAIN, RESCUE) or service.hosts.is_own(each.host)
    ]


def add(tx: Transaction, server: Server, role: str, host: str, **differences: object) -> Guest:
    """Store a guest like the main one. The first has its server's id, and the others begin so."""
    for leftover in GUESTS.all(tx, GUESTS.c.role != MAIN, server_id=server.id):
        GUESTS.update(tx, leftover, role=STALE)
    guest = Guest(
        id=server.id if role == MAIN else f"{server.id}-{new_id()[:8]}",
        server_id=server.id,
        role=role,
        host=host,
        source_id=None,
        **shape_of(server),
    )
    return GUESTS.insert(tx, structs.replace(guest, **differences))


def promote(service: ComputeService, tx: Transaction, server: Server, guest: Guest) -> Server:
    """Make a guest the main one, and the main one the previous."""
    if (main := find(tx, server.id, MAIN)) and main != guest:
        GUESTS.update(tx, main, role=PREVIOUS, takes_room=guest.takes_room)
    GUESTS.update(tx, guest, role=MAIN, takes_room=True)
    zone = service.hosts[guest.host].settings.availability_zone
    for port in bindings.of(tx, server.id):
        PORTS.update(tx, port, device_owner=port_owner(zone))
    return hold_quota(tx, SERVERS.update(tx, server, host=guest.host, zone=zone, **shape_of(guest)))


def end_build(tx: Transaction, server: Server) -> Server:
    """From now on a guest may write to the server's volumes, so no undo may take them."""
    for attachment, _ in attachments.of(tx, server.id):
        if not attachment.operation_id:
            attachments.complete(tx, attachment.id)
    return SERVERS.update(tx, server, new_volumes=[])


def port_owner(zone: str | None) -> str:
    return f"compute:{zone}"


def hold_quota(tx: Transaction, server: Server) -> Server:
    """Charge for the largest of the server's guests, so that no revert can pass a limit."""
    shapes: list[Server | Guest] = [server, *of(tx, server.id)]
    return SERVERS.update(
        tx,
        server,
        spare_ram=max(each.ram for each in shapes) - server.ram,
        spare_vcpus=max(each.vcpus for each in shapes) - server.vcpus,
    )
