"""Putting a share server that is in use on one more subnet. Its clients notice nothing."""

from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.operations import operation, step
from skerry.network.ports import bindings
from skerry.share.driver_values import driver_server, store_export_paths
from skerry.share.jobs import ServerJob
from skerry.share.servers.addresses import (
    allocate_further_port,
    further_interfaces,
    require_usable_together,
)
from skerry.share.servers.plug import further_ports, plug_server, unplug_server
from skerry.share.service import ShareService
from skerry.share.tables import (
    SERVER_LIFECYCLE,
    SERVERS,
    SUBNETS,
    ShareServer,
    ShareSubnet,
    servers_on,
)


def can_gain_subnets(service: ShareService, server: ShareServer) -> bool:
    return service.backend(server.backend).takes_several_subnets and not server.is_imported


def require_can_gain(
    service: ShareService, tx: Transaction, server: ShareServer, subnet: ShareSubnet
) -> None:
    if not can_gain_subnets(service, server):
        why = "it was adopted" if server.is_imported else "its back end does not support that"
        raise Invalid(f"Share server {server.id} cannot gain a subnet, because {why}.")
    require_usable_together(tx, [*(SUBNETS.get(tx, each) for each in server.subnet_ids), subnet])


def add_subnet(
    service: ShareService, tx: Transaction, server: ShareServer, subnet: ShareSubnet
) -> None:
    require_can_gain(service, tx, server, subnet)
    allocate_further_port(service, tx, server, SUBNETS.get(tx, subnet.id))
    changes = {"further_subnet_ids": [*server.further_subnet_ids, subnet.id]}
    service.engine.start(tx, add_subnet_operation, server, new_subnet_id=subnet.id, **changes)


def serve_on_subnets(job: ServerJob, server: ShareServer, count: int | None = None) -> None:
    """Have a server serve on its further subnets, or on so many of them."""
    with job.db.read() as tx:
        wanted = further_interfaces(tx, server)[:count]
    driver = job.service.backend(server.backend).multihoming()
    paths = driver.set_further_interfaces(driver_server(server), wanted)
    with job.write() as (tx, _):
        store_export_paths(tx, paths)


@step
def connect(job: ServerJob) -> None:
    plug_server(job.service, server := job.current())
    serve_on_subnets(job, server)
    with job.write() as (tx, server):
        SERVER_LIFECYCLE.settle(tx, server, "active", new_subnet_id=None)


@step
def disconnect(job: ServerJob) -> None:
    """Take the server off the new subnet, which is removed too unless another server is on it."""
    if (subnet_id := (server := job.current()).new_subnet_id) is None:
        return
    kept = server.further_subnet_ids[:-1]
    unplug_server(job.service, server, first_card=len(kept) + 1)
    serve_on_subnets(job, server, len(kept))
    with job.write() as (tx, server):
        bindings.release_port(tx, further_ports(tx, server)[-1])
        SERVERS.update(tx, server, further_subnet_ids=kept, new_subnet_id=None)
        if not servers_on(tx, subnet := SUBNETS.get(tx, subnet_id)):
            SUBNETS.delete(tx, subnet)


@operation(
    "share.server.add_subnet.v1",
    SERVER_LIFECYCLE,
    during="network_change",
    failed="active",
    undo=disconnect,
)
def add_subnet_operation(job: ServerJob) -> None:
    connect(job)
