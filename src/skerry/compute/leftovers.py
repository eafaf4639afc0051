"""Guests that could not be discarded, because their node was down."""

from collections.abc import Iterator
from functools import partial

from skerry.compute import guests
from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, SERVERS, STALE, Guest
from skerry.core.periodic import Task


def tasks(service: ComputeService) -> Iterator[Task]:
    hosts = [*(host.name for host in service.hosts.working), *service.hosts.gone]
    with service.db.read() as tx:
        stale = GUESTS.all(tx, GUESTS.c.host.in_(hosts), role=STALE)
        busy = SERVERS.grouped(tx, "id", (guest.server_id for guest in stale))
    for guest in stale:
        if not any(server.operation_id for server in busy[guest.server_id]):
            yield Task(f"discard guest {guest.id}", partial(_discard, service, guest), guest.host)


def _discard(service: ComputeService, guest: Guest) -> None:
    with service.engine.locks.hold(guest.server_id):
        service.hypervisor(guest.host).destroy(guest.id)
        with service.db.write() as tx:
            GUESTS.delete_all(tx, id=guest.id)
            if server := SERVERS.find(tx, guest.server_id):
                guests.hold_quota(tx, server)
