"""Finding share servers, and the back end that a request names for one."""

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.visibility import Visibility
from skerry.share.backends import ShareBackend
from skerry.share.service import ShareService
from skerry.share.tables import (
    IS_VISIBLE_SERVER,
    NETWORKS,
    SECURITY_SERVICES,
    SERVERS,
    SecurityService,
    ShareServer,
)

_VISIBLE = Visibility(SERVERS, lambda _: IS_VISIBLE_SERVER)


def get_server(ctx: Context[ShareService], server_id: str) -> ShareServer:
    return _VISIBLE.get(ctx.tx, ctx.caller, server_id)


def backend_for_host(service: ShareService, host: str) -> ShareBackend:
    """Return the back end with share servers that "node@backend" names."""
    by_host = {service.pools.host(b.name): b for b in service.backends if b.handles_servers}
    if host not in by_host:
        names = ", ".join(map(str, by_host))
        raise Invalid(f"'{host}' is not a back end with share servers. These are: {names}.")
    by_host[host].usable()
    return by_host[host]


def security_services_of(tx: Transaction, server: ShareServer) -> list[SecurityService]:
    """Return the security services that a server's share network has, sorted by type."""
    if server.share_network_id is None:
        return []
    attached = NETWORKS.get(tx, server.share_network_id).security_service_ids
    return sorted((SECURITY_SERVICES.get(tx, each) for each in attached), key=lambda x: x.type)


def local_servers(service: ShareService) -> list[ShareServer]:
    """Return the servers of the back ends that work on this node."""
    return servers_of(service, [each.name for each in service.pools.backends.working])


def servers_of(service: ShareService, backends: list[str]) -> list[ShareServer]:
    with service.db.read() as tx:
        return SERVERS.all(tx, SERVERS.c.backend.in_(backends)) if backends else []
