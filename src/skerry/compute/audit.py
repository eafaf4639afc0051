"""For `skerry check`: what the rows say should exist on this node, and what the drivers find."""

from collections.abc import Iterator

from skerry.compute.drivers.protocol import FILES, PROCESS
from skerry.compute.guests.lookup import select_guest_in_use
from skerry.compute.guests.power import should_have_process
from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, INTERFACES, SERVERS, STALE
from skerry.core.database import Transaction
from skerry.core.inventory import Claim, Item, on_backend
from skerry.core.lifecycle import is_held
from skerry.network.ports import bindings
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.audit import ATTACHMENT_ITEM


def claims(service: ComputeService, tx: Transaction, *, running: bool) -> Iterator[Claim]:
    """Claim each server's guests, ports and attachments. None accepts whatever is found."""
    for guest in GUESTS.all(tx, role=STALE):
        yield guest.id, None
        if left := guest.connections:
            ids = (*left.ports, *left.ports.values(), *left.attachment_ids)
            yield from ((each, None) for each in ids)
    servers, hosts = SERVERS.all(tx), service.hosts
    guests = GUESTS.grouped(tx, "server_id", (server.id for server in servers))
    rewired = {each.server_id for each in INTERFACES.all(tx, is_held(INTERFACES))}
    for server in servers:
        alive = running and should_have_process(server) and hosts.is_own(server.host or "")
        in_use = select_guest_in_use(server, guests[server.id])
        for guest in (each for each in guests[server.id] if hosts.is_own(each.host)):
            kinds = [FILES, PROCESS] if alive and guest == in_use else [FILES]
            yield guest.id, None if server.in_doubt else {on_backend(k, guest.host) for k in kinds}
        in_doubt = server.in_doubt or server.id in rewired
        yield from bindings.claims(tx, server.id, plugged=None if in_doubt else alive)
        for attachment, _ in attached_volumes(tx, server.id):
            yield attachment.id, None if server.in_doubt else {ATTACHMENT_ITEM}


def inventory(service: ComputeService) -> Iterator[Item]:
    for host in service.hosts.own:
        for item in host.driver.inventory():
            yield item._replace(kind=on_backend(item.kind, host.name))
