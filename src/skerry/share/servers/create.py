"""Creating a share server. No request does that directly: a share, replica or group needs one."""

from skerry.core.database import Transaction
from skerry.core.errors import as_invalid
from skerry.core.operations import operation, step
from skerry.core.table import new_id
from skerry.share.driver_values import driver_server
from skerry.share.jobs import ServerJob
from skerry.share.scheduler.servers import adopted_machines
from skerry.share.servers.add_subnet import serve_on_subnets
from skerry.share.servers.addresses import (
    allocate_addresses,
    require_usable_together,
    server_interface,
)
from skerry.share.servers.lookup import security_services_of
from skerry.share.servers.plug import plug_server
from skerry.share.servers.security_services import join_all
from skerry.share.servers.steps import destroy_server
from skerry.share.service import ShareService
from skerry.share.tables import SERVER_LIFECYCLE, SERVERS, SUBNETS, ShareServer, subnets_for_zone


def find_or_create_server(
    service: ShareService, tx: Transaction, project_id: str, network_id: str | None, pool: str
) -> str | None:
    """Return the id of the server for a share in this pool, or None if the back end needs none.

    If there is no such server yet, its creation is started.
    """
    backend = service.backend(pool)
    if not (backend.handles_servers or backend.driver.local):
        return None
    if machine := adopted_machines(service, tx, network_id).get(backend.name):
        return machine.id
    subnets = subnets_for_zone(tx, network_id, backend.zone) if network_id else []
    subnet_ids = [subnet.id for subnet in subnets]
    project_id = subnets[0].project_id if subnets else project_id
    usable = SERVERS.all(
        tx,
        status={"creating", "active", "network_change"},
        project_id=project_id,
        backend=backend.name,
        subnet_id=set(subnet_ids) or None,
    )
    if usable:
        return usable[0].id
    server = ShareServer(
        id=(server_id := new_id()),
        identifier=server_id,
        status="creating",
        project_id=project_id,
        backend=backend.name,
        share_network_id=network_id,
        subnet_id=next(iter(subnet_ids), None),
        further_subnet_ids=subnet_ids[1:],
    )
    return service.engine.create(tx, create_server_operation, server).id


def require_buildable(service: ShareService, tx: Transaction, server_id: str | None) -> None:
    """Refuse at once a request whose new server would fail for its subnets' Neutron ids."""
    server = SERVERS.find(tx, server_id or "")
    if server and not (server.is_built or service.backend(server.backend).settings.standalone):
        subnets = [SUBNETS.get(tx, subnet_id) for subnet_id in server.subnet_ids]
        with as_invalid():
            require_usable_together(tx, [each for each in subnets if each.neutron_net_id])


@operation(
    "share.server.create.v1",
    SERVER_LIFECYCLE,
    during="creating",
    failed="error",
    undo=destroy_server,
)
def create_server_operation(job: ServerJob) -> None:
    take_address(job)
    build(job)


@step
def take_address(job: ServerJob) -> None:
    with job.write() as (tx, server):
        allocate_addresses(job.service, tx, server)


@step
def build(job: ServerJob) -> None:
    with job.read() as (tx, server):
        interface = server_interface(job.service, tx, server)
        security_services = [each.type for each in security_services_of(tx, server)]
    plug_server(job.service, server)
    driver = job.service.backend(server.backend).usable()
    built = driver.create_server(driver_server(server), interface, security_services)
    if server.further_subnet_ids:
        serve_on_subnets(job, server)
    join_all(job)
    with job.write() as (tx, server):
        SERVER_LIFECYCLE.settle(tx, server, "active", details=built.details, is_built=True)
