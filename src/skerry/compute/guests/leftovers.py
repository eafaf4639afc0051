"""The ports and volumes that a guest leaves on its node when its server moves.

That node may be down, and the server may be deleted before it is back. So the guest's own row
lists them.
"""

from skerry.compute.guests.lookup import get_guest, guests_of
from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, MAIN, STALE, Connections, Guest
from skerry.core.database import Transaction
from skerry.network.ports import bindings
from skerry.volume.attachments.guest_disks import drop_link_node
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.drivers.nbd_clients import NbdClients


def connections_of(tx: Transaction, server_id: str) -> Connections:
    return Connections(
        {port.id: port.network_id for port in bindings.ports_of(tx, server_id)},
        [attachment.id for attachment, _ in attached_volumes(tx, server_id)],
    )


def forget_connections(tx: Transaction, server_id: str) -> None:
    """End a move. From now on the server's own rows say what its main guest has."""
    GUESTS.update(tx, get_guest(tx, server_id, MAIN), connections=None)


def revoke_volumes(service: ComputeService, guest: Guest) -> None:
    """Stop serving volumes to a guest's node, which need not answer."""
    if guest.connections and not _shares_node(service, guest):
        for attachment_id in guest.connections.attachment_ids:
            drop_link_node(service.volumes, attachment_id, service.node_of(guest))


def close_volumes(service: ComputeService, guest: Guest) -> None:
    """Call it before the guest is ended, or QEMU would wait for servers that have been closed."""
    if guest.connections and not _shares_node(service, guest):
        for attachment_id in guest.connections.attachment_ids:
            service.cluster.reach(service.node_of(guest), NbdClients).close(attachment_id)
        revoke_volumes(service, guest)


def unplug_ports(service: ComputeService, guest: Guest) -> None:
    """Remove the taps of a guest that is off."""
    if not guest.connections:
        return
    network = service.network.driver_on(service.node_of(guest))
    is_shared = _shares_node(service, guest)
    for port_id, network_id in guest.connections.ports.items():
        if is_shared:
            network.unplug_standby(port_id)
        else:
            network.unplug(port_id, network_id)


def _shares_node(service: ComputeService, guest: Guest) -> bool:
    """Whether the server has another guest on that node, which has the same connections."""
    with service.db.read() as tx:
        others = [each for each in guests_of(tx, guest.server_id) if each.id != guest.id]
    nodes = {service.node_of(each) for each in others if each.role != STALE}
    return service.node_of(guest) in nodes
