"""Keeping an evacuated guest from doing harm, and ending it when its node is back.

An evacuation needs an administrator's word that the node is off, and fails if the guest still
answers. One that is only cut off runs on until its node is back, but from then on reaches neither
its volumes nor another node.
"""

import logging

from skerry.cluster import membership
from skerry.cluster.tables import NODES
from skerry.compute.guests.leftovers import (
    close_volumes,
    connections_of,
    revoke_volumes,
    unplug_ports,
)
from skerry.compute.guests.lookup import get_guest
from skerry.compute.service import ComputeService, ServerJob
from skerry.compute.tables import GUESTS, MAIN, Guest
from skerry.core.database import Transaction
from skerry.core.errors import Refusal
from skerry.core.service_hooks import logging_failure
from skerry.network.ports import bindings

log = logging.getLogger(__name__)


def require_silent(service: ComputeService, server_id: str) -> None:
    """Refuse a guest that answers on its networks. This plugs its ports in on this node."""
    with service.db.read() as tx:
        plugs = bindings.plugs(tx, server_id)
    network = service.network.backend.usable()
    for plug in plugs:
        network.plug_guest(plug)
        if network.answers_elsewhere(plug):
            raise Refusal("The guest still answers on its network, so its host is not off.")


def fence_guest(job: ServerJob) -> None:
    """Cut off a server's main guest, whose node is down."""
    service, cluster = job.service, job.service.cluster
    with job.write() as (tx, _):
        guest, connections = get_guest(tx, job.id, MAIN), connections_of(tx, job.id)
        guest = GUESTS.update(tx, guest, evacuated=True, connections=connections)
        if not NODES.get(tx, node := service.node_of(guest)).halted:
            membership.set_fenced(tx, node, fenced=True)
    cluster.refresh()
    revoke_volumes(service, guest)
    for each in (cluster.name, *cluster.peers_up):
        with logging_failure(f"tell {each} to drop the traffic of {node}, which it will find"):
            service.network.driver_on(each).repair()


def end_evacuated_guests(service: ComputeService) -> None:
    """Cut the power of this node's guests that were evacuated, and then let it count as up."""
    with service.db.read() as tx:
        found = _evacuated_guests(service, tx)
    for guest in found:  # Without the server's lock, which its new guest's start may hold for long.
        log.warning("Server %s was evacuated, so its guest here is ended.", guest.server_id)
        close_volumes(service, guest)
        service.hosts[guest.host].driver.power_off(guest.id)
    for guest in found:
        with service.engine.locks.hold(guest.server_id):
            service.hosts[guest.host].driver.power_off(guest.id)  # A step may have started it.
            unplug_ports(service, guest)
            with service.db.write() as tx:
                for stored in GUESTS.all(tx, id=guest.id):
                    GUESTS.update(tx, stored, evacuated=False, connections=None)
    with service.db.write() as tx:
        if not _evacuated_guests(service, tx):
            membership.set_fenced(tx, service.cluster.name, fenced=False)


def _evacuated_guests(service: ComputeService, tx: Transaction) -> list[Guest]:
    return GUESTS.all(tx, host={host.name for host in service.hosts.own}, evacuated=True)
