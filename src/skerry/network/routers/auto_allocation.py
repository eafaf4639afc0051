"""Giving a project that has no network one that reaches the outside, for Nova's `auto`."""

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.network import ownership
from skerry.network.networks.records import NewNetwork, create_network
from skerry.network.ownership import EVERYONE, EXTERNAL
from skerry.network.routers.gateway import GatewayInfo
from skerry.network.routers.interfaces import InterfaceChoice, add_router_interface
from skerry.network.routers.records import NewRouter, create_router
from skerry.network.service import NetworkService
from skerry.network.subnets.records import NewSubnet, create_subnet
from skerry.network.tables import NETWORKS, Network


def allocate_topology(ctx: Context[NetworkService]) -> Network:
    """Create a network, its subnet, and a router to `public` or the oldest external network."""
    open_to_all = ownership.granted(EVERYONE, NETWORKS, EXTERNAL)
    external = sorted(NETWORKS.all(ctx.tx, open_to_all), key=lambda each: not each.is_public)
    if not external:
        raise Invalid("No network can be allocated, because the cloud has no external network.")
    network = create_network(ctx, NewNetwork(name="auto_allocated_network"))
    cidr = ctx.service.settings.auto_allocated_cidr
    subnet = create_subnet(
        ctx, NewSubnet(name="auto_allocated_subnet_v4", network_id=network.id, cidr=cidr)
    )
    gateway = GatewayInfo(network_id=external[0].id)
    router = create_router(
        ctx, NewRouter(name="auto_allocated_router", external_gateway_info=gateway)
    )
    add_router_interface(ctx, router, InterfaceChoice(subnet_id=subnet.id))
    return network
