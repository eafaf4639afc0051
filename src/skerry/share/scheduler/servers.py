"""Which back ends have a share server on a share network, or can build one there."""

from skerry.core.database import Transaction
from skerry.share.scheduler.constraints import PoolConstraints
from skerry.share.service import ShareService
from skerry.share.tables import SERVERS, SUBNETS, ShareServer, subnets_for_zone


def adopted_machines(
    service: ShareService, tx: Transaction, network_id: str | None
) -> dict[str, ShareServer]:
    """Return the oldest server that each back end which builds none has on a share network."""
    names = [each.name for each in service.backends if not each.builds_servers]
    if not (names and network_id):
        return {}
    own = SERVERS.c.backend.in_(names)
    found = SERVERS.all(tx, own, share_network_id=network_id, status="active")
    return {server.backend: server for server in reversed(found)}


def require_share_server(
    service: ShareService, tx: Transaction, network_id: str | None, constraints: PoolConstraints
) -> None:
    """Rule out the pools that could give a share on this share network no server."""
    if network_id is None:
        return
    machines = adopted_machines(service, tx, network_id)
    is_only_theirs = bool(machines) and not any(
        subnet.neutron_net_id for subnet in SUBNETS.all(tx, share_network_id=network_id)
    )

    def can_serve(pool: str) -> bool:
        backend = service.backend(pool)
        if not backend.builds_servers:
            return backend.name in machines or not backend.handles_servers
        return not is_only_theirs or bool(backend.settings.standalone)

    constraints.require(can_serve, "has no share server on the share network, and can build none")
    zones = {backend.zone for backend in service.backends}
    with_several = {zone for zone in zones if len(subnets_for_zone(tx, network_id, zone)) > 1}

    def serves_all_subnets(pool: str) -> bool:
        backend = service.backend(pool)
        needs_several = backend.builds_servers and backend.zone in with_several
        return backend.takes_several_subnets or not needs_several

    constraints.require(serves_all_subnets, "cannot put a share server on several subnets")
