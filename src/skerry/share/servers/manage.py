"""Managing a share server: taking over one that already runs, without disturbing its clients."""

from typing import Annotated

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid, as_invalid
from skerry.core.fields import Name
from skerry.core.operations import operation, settle, step
from skerry.http.microversions import versioned
from skerry.share import microversions as mv
from skerry.share.backends import ShareBackend
from skerry.share.driver_values import DriverOptions, driver_server, options_as_text
from skerry.share.drivers.protocol import ServerInfo
from skerry.share.jobs import ServerJob
from skerry.share.servers.addresses import adopt_addresses, require_matching_network
from skerry.share.servers.lookup import backend_for_host
from skerry.share.servers.plug import cables_on, is_plugged_into
from skerry.share.servers.start import start_server
from skerry.share.servers.steps import release_server
from skerry.share.service import ShareService
from skerry.share.tables import (
    NETWORKS,
    SERVER_LIFECYCLE,
    SERVERS,
    SUBNETS,
    ShareServer,
    ShareSubnet,
)


class ManageServer(Struct):
    host: Name
    identifier: Name
    share_network_id: str | None = None
    share_network_subnet_id: Annotated[str | None, versioned(since=mv.SUBNETS, ignored=True)] = None
    driver_options: DriverOptions = None


def manage_server(ctx: Context[ShareService], request: ManageServer) -> ShareServer:
    backend = backend_for_host(ctx.service, request.host)
    with as_invalid():
        subnet = _choose_subnet(ctx, request, backend)
    for existing in SERVERS.all(ctx.tx):
        if _names_same_server(request.identifier, existing):
            raise Invalid(
                f"The identifier '{request.identifier}' is too like that of share server "
                f"{existing.id}, '{existing.identifier}'."
            )
    subnets = [subnet]
    if backend.takes_several_subnets:
        in_zone = {"share_network_id": subnet.share_network_id, "zone": subnet.zone}
        subnets = SUBNETS.all(ctx.tx, leaving=False, **in_zone)
    server = ShareServer(
        project_id=subnet.project_id,
        status="manage_starting",
        backend=backend.name,
        identifier=request.identifier,
        share_network_id=subnet.share_network_id,
        subnet_id=subnets[0].id,
        further_subnet_ids=[each.id for each in subnets[1:]],
        is_imported=True,
        is_auto_deletable=False,
        driver_options=options_as_text(request.driver_options),
    )
    return ctx.service.engine.create(ctx.tx, manage_server_operation, server)


def _choose_subnet(
    ctx: Context[ShareService], request: ManageServer, backend: ShareBackend
) -> ShareSubnet:
    """Return the named subnet, or else the default one, or else that of the back end's zone."""
    network_id, subnet_id = request.share_network_id, request.share_network_subnet_id
    if subnet_id:
        network_id = network_id or SUBNETS.get(ctx.tx, subnet_id).share_network_id
    if not network_id:
        raise Invalid("Managing a share server needs a 'share_network_id'.")
    network = ctx.owned(NETWORKS, network_id)
    network.require_usable()
    subnets = SUBNETS.all(ctx.tx, share_network_id=network.id, leaving=False)
    if subnet_id:
        matching = [subnet for subnet in subnets if subnet.id == subnet_id]
    else:
        matching = [s for zone in (None, backend.zone) for s in subnets if s.zone == zone]
    if not matching:
        which = f"subnet {subnet_id}" if subnet_id else f"subnet for the zone {backend.zone}"
        raise Invalid(f"Share network {network.id} has no {which}.")
    return matching[0]


def _names_same_server(identifier: str, existing: ShareServer) -> bool:
    """Compare identifiers loosely, because back ends decorate and shorten a server's UUID."""
    given, own = (text.replace("_", "-") for text in (identifier, existing.identifier))
    is_uuid = len(own) == len(existing.id) and own.count("-") == existing.id.count("-")
    return identifier == existing.identifier or (
        is_uuid and (own in given or own.endswith(f"-{given}"))
    )


@operation(
    "share.server.manage.v1",
    SERVER_LIFECYCLE,
    during="manage_starting",
    failed="manage_error",
    undo=release_server,
)
def manage_server_operation(job: ServerJob) -> None:
    """Examine the server before changing anything, so that a wrong one is left as it was."""
    examine(job)
    take_over(job)
    start(job)
    settle(job, "active")


@step
def examine(job: ServerJob) -> None:
    server = job.current()
    found, _ = job.service.backend(server.backend).adopting().examine_server(server.identifier)
    with job.read() as (tx, server):
        network, _ = require_matching_network(job.service, tx, server, found)
    if network:
        _require_plugged(job.service, server.backend, found, network.id)


@step
def take_over(job: ServerJob) -> None:
    if (server := job.current()).is_built:
        return
    driver = job.service.backend(server.backend).adopting()
    found = driver.manage_server(driver_server(server), server.identifier, server.driver_options)
    with job.write() as (tx, server):
        server = SERVERS.update(tx, server, details=found.details, is_built=True)
        adopt_addresses(job.service, tx, server, found)


@step
def start(job: ServerJob) -> None:
    """Start the server if need be. Nothing starts an unmanaged server after a reboot."""
    start_server(job.service, job.current())


def _require_plugged(
    service: ShareService, backend: str, found: ServerInfo, network_id: str
) -> None:
    if not is_plugged_into(cables_on(service, backend), found, network_id):
        raise Invalid(
            f"The namespace {found.namespace} is not plugged into network {network_id}. "
            "`skerry net link` does that."
        )
