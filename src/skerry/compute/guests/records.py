"""Adding a guest's row, and changing which guest is a server's main one."""

from msgspec import structs

from skerry.compute.guests.lookup import find_guest, guests_of
from skerry.compute.hardware.ports import port_owner
from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, MAIN, PREVIOUS, SERVERS, STALE, Guest, Server, config_of
from skerry.core.database import Transaction
from skerry.core.table import new_id
from skerry.network.ports import bindings
from skerry.network.tables import PORTS


def add_guest(
    tx: Transaction, server: Server, role: str, host: str, **differences: object
) -> Guest:
    """Store a guest with the server's configuration, and mark all but the main one as stale.

    A server's first guest has the server's id. The id of each later one starts with that.
    """
    for earlier in GUESTS.all(tx, GUESTS.c.role != MAIN, server_id=server.id):
        GUESTS.update(tx, earlier, role=STALE)
    guest = Guest(
        id=server.id if role == MAIN else f"{server.id}-{new_id()[:8]}",
        server_id=server.id,
        role=role,
        host=host,
        source_id=None,
        **config_of(server),
    )
    return GUESTS.insert(tx, structs.replace(guest, **differences))


def make_main_guest(
    service: ComputeService, tx: Transaction, server: Server, guest: Guest
) -> Server:
    """Make this guest the main one. The guest that was main becomes the previous one."""
    if (main := find_guest(tx, server.id, MAIN)) and main != guest:
        GUESTS.update(tx, main, role=PREVIOUS, takes_room=guest.takes_room)
    GUESTS.update(tx, guest, role=MAIN, takes_room=True)
    zone = service.zone_of(tx, guest.host)
    for port in bindings.ports_of(tx, server.id):
        PORTS.update(tx, port, device_owner=port_owner(zone))
    server = SERVERS.update(tx, server, host=guest.host, zone=zone, **config_of(guest))
    return update_spare_quota(tx, server)


def update_spare_quota(tx: Transaction, server: Server) -> Server:
    """Charge quota for the server's largest guest, so that a revert cannot exceed a limit."""
    configs: list[Server | Guest] = [server, *guests_of(tx, server.id)]
    return SERVERS.update(
        tx,
        server,
        spare_ram=max(each.ram for each in configs) - server.ram,
        spare_vcpus=max(each.vcpus for each in configs) - server.vcpus,
    )
