"""Making share servers use their share network's security services, and changing those in use.

A change is stored in the share network, and each of its servers then follows in an operation of
its own. If one cannot, the network gets its former service back, and the others follow that.
"""

import logging

from skerry.core import messages
from skerry.core.database import Transaction
from skerry.core.errors import DriverError, Invalid
from skerry.core.lifecycle import action_of
from skerry.core.operations import operation, settle, step
from skerry.share.driver_values import driver_server, store_export_paths
from skerry.share.drivers import joining
from skerry.share.drivers.joining import ACTIVE_DIRECTORY, Joining
from skerry.share.drivers.protocol import ServerInfo
from skerry.share.jobs import ServerJob
from skerry.share.servers.lookup import security_services_of
from skerry.share.service import ShareService
from skerry.share.tables import (
    NETWORKS,
    SECURITY_SERVICES,
    SERVER_LIFECYCLE,
    SERVERS,
    SecurityService,
    ShareNetwork,
    ShareServer,
)

log = logging.getLogger(__name__)


def driver_service(row: SecurityService) -> joining.SecurityService:
    fields = joining.SecurityService.__struct_fields__
    return joining.SecurityService(**{name: getattr(row, name) for name in fields})


def require_same_services(tx: Transaction, server: ShareServer, found: ServerInfo) -> None:
    """Refuse to manage a server that authenticates otherwise than its share network says."""
    wanted = {each.type: each for each in security_services_of(tx, server)}
    if list(wanted) != sorted(found.security_services):
        raise Invalid(
            f"The server authenticates with {', '.join(found.security_services) or 'nothing'}, and "
            f"the share network's security services are {', '.join(wanted) or 'none'}."
        )
    named = wanted[ACTIVE_DIRECTORY].domain if ACTIVE_DIRECTORY in wanted else None
    if found.domain and found.domain != (named or "").lower().removesuffix("."):
        raise Invalid(
            f"The server is in the domain {found.domain}, and the share network's security "
            f"service names {named or 'none'}."
        )


def join_all(job: ServerJob) -> None:
    """Make a new server join. A driver without that ability has had their types already."""
    with job.read() as (tx, server):
        services = security_services_of(tx, server)
    if isinstance(driver := job.service.backend(server.backend).usable(), Joining):
        for each in services:
            driver.join(driver_server(server), driver_service(each))


def leave_all(job: ServerJob) -> None:
    """Remove the accounts of a server that is being deleted.

    A directory that is gone must not keep the server for ever, so a failure is only reported.
    """
    with job.read() as (tx, server):
        services = security_services_of(tx, server)
    if not isinstance(driver := job.service.backend(server.backend).usable(), Joining):
        return
    for each in reversed(services):  # A Kerberos principal may be part of a computer account.
        try:
            driver.leave(driver_server(server), driver_service(each))
        except DriverError as error:
            log.warning("Share server %s is deleted, although: %s", server.id, error)
            with job.write() as (tx, server):
                action = action_of(job.operation_id)
                messages.warn(tx, action, SERVERS.noun, server, str(error))


def start_change(
    service: ShareService, tx: Transaction, network: ShareNetwork, apart_from: str | None = None
) -> None:
    """Make the servers of a share network follow its latest change."""
    servers = SERVERS.all(tx, share_network_id=network.id, status={"active", "network_change"})
    for server in (each for each in servers if each.id != apart_from):
        service.engine.start(tx, change_security_service_operation, server)


@step
def follow_network(job: ServerJob) -> None:
    """Give a server the service that was added, or if that was taken back, the one it replaced."""
    with job.read() as (tx, server):
        network = NETWORKS.get(tx, str(server.share_network_id))
        added, replaced = str(network.added_service_id), network.replaced_service_id
        wanted = added if added in network.security_service_ids else replaced
        service = driver_service(SECURITY_SERVICES.get(tx, wanted or added))
    driver = job.service.backend(server.backend).joining()
    paths = (driver.join if wanted else driver.leave)(driver_server(server), service)
    with job.write() as (tx, _):
        store_export_paths(tx, paths)


@step
def restore_network(job: ServerJob) -> None:
    """Take the change back in the share network, unless another server has done so."""
    with job.write() as (tx, server):
        network = NETWORKS.get(tx, str(server.share_network_id))
        if network.added_service_id in (ids := network.security_service_ids):
            former = [
                network.replaced_service_id if x == network.added_service_id else x for x in ids
            ]
            network = NETWORKS.update(tx, network, security_service_ids=[*filter(None, former)])
            start_change(job.service, tx, network, apart_from=server.id)


def undo_change(job: ServerJob) -> None:
    restore_network(job)
    follow_network(job)


@operation(
    "share.server.change_security_service.v1",
    SERVER_LIFECYCLE,
    during="network_change",
    failed="active",
    undo=undo_change,
)
def change_security_service_operation(job: ServerJob) -> None:
    follow_network(job)
    settle(job, "active")
