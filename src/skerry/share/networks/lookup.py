"""Finding share networks and subnets, and the checks that several verbs make of them."""

from collections.abc import Iterable

from skerry.core.context import Context
from skerry.core.errors import Forbidden, Invalid
from skerry.share.extra_specs import handles_servers
from skerry.share.service import ShareService
from skerry.share.tables import NETWORKS, SERVERS, SUBNETS, ShareNetwork, ShareServer, ShareSubnet
from skerry.storage.types import StorageType


def get_usable_network(ctx: Context[ShareService], network_id: str) -> ShareNetwork:
    network = ctx.owned(NETWORKS, network_id)
    network.require_usable()
    if (status := status_of(network, SERVERS.all(ctx.tx, share_network_id=network.id))) != "active":
        raise Invalid(f"Share network {network.id} is {status}, and must be active.")
    return network


def status_of(network: ShareNetwork, servers: Iterable[ShareServer]) -> str:
    is_changing = any(server.status == "network_change" for server in servers)
    return "network_change" if is_changing else network.status


def get_subnet(ctx: Context[ShareService], network_id: str, subnet_id: str) -> ShareSubnet:
    network, subnet = ctx.owned(NETWORKS, network_id), ctx.owned(SUBNETS, subnet_id)
    if subnet.share_network_id != network.id:
        raise SUBNETS.not_found(subnet_id)
    return subnet


def network_id_for_type(
    ctx: Context[ShareService], network_id: str | None, share_type: StorageType
) -> str | None:
    """Return a request's share network id. It needs one if and only if its type has servers."""
    network = get_usable_network(ctx, network_id) if network_id else None
    if handles_servers(share_type.extra_specs) != (network is not None):
        raise Invalid(
            f"The share type {share_type.name} has no share servers, so it takes no share network."
            if network
            else f"The share type {share_type.name} has share servers, so it needs a share network."
        )
    return network_id or None


def require_no_servers(ctx: Context[ShareService], network: ShareNetwork, consequence: str) -> None:
    if SERVERS.first(ctx.tx, share_network_id=network.id):
        raise Forbidden(f"Share network {network.id} has share servers, so {consequence}.")


def supports_updates(service: ShareService, servers: Iterable[ShareServer]) -> bool:
    """Return whether these servers can take a change of their security services."""
    return all(service.backend(server.backend).can_join for server in servers)


def require_both_neutron_ids(neutron_net_id: str | None, neutron_subnet_id: str | None) -> None:
    if bool(neutron_net_id) != bool(neutron_subnet_id):
        raise Invalid("Give both 'neutron_net_id' and 'neutron_subnet_id', or neither.")
