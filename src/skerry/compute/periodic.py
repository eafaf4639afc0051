"""The periodic tasks: watching guests, offloading shelved servers and deleting stale guests."""

from collections.abc import Iterator
from functools import partial

from skerry.compute.guests.delete import delete_stale_guest
from skerry.compute.guests.fencing import end_evacuated_guests
from skerry.compute.guests.lookup import local_servers
from skerry.compute.guests.power import should_have_process
from skerry.compute.servers.shelve import offload_overdue_servers
from skerry.compute.servers.sync_power_state import (
    sync_power_state,
)
from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, SERVERS, STALE
from skerry.core.periodic import Task


def tasks(service: ComputeService, unrecovered: set[str]) -> Iterator[Task]:
    """List the tasks. `unrecovered` has the ids of the servers that start-up could not recover."""
    for server, guest in local_servers(service):
        if server.id in unrecovered or should_have_process(server):
            check = partial(sync_power_state, service, server, guest, unrecovered)
            yield Task(f"look after server {server.id}", check, guest.host, server.project_id)
    yield Task("offload shelved servers", partial(offload_overdue_servers, service))
    if service.cluster.roster.nodes[service.cluster.name].fenced:
        yield Task("end the guests that were evacuated", partial(end_evacuated_guests, service))
    yield from _stale_guest_tasks(service)


def _stale_guest_tasks(service: ComputeService) -> Iterator[Task]:
    """Delete the guests that an operation had to leave, as when their node was down."""
    hosts = [*(host.name for host in service.hosts.working), *service.hosts.gone]
    with service.db.read() as tx:
        stale = GUESTS.all(tx, GUESTS.c.host.in_(hosts), role=STALE)
        busy = SERVERS.grouped(tx, "id", (guest.server_id for guest in stale))
    for guest in stale:
        if not any(server.operation_id for server in busy[guest.server_id]):
            yield Task(
                f"discard guest {guest.id}", partial(delete_stale_guest, service, guest), guest.host
            )
