"""Turning rows into the plain values that the driver takes."""

from collections.abc import Iterator, Sequence

from skerry.core.database import Transaction
from skerry.core.table import stable_id
from skerry.network import ip_protocols
from skerry.network.drivers.protocol import (
    RESOLVER_IP,
    Attachment,
    Connector,
    Plug,
    PlugAddress,
    PortSecurity,
    RouterPlan,
    Uplink,
)
from skerry.network.service import NetworkService
from skerry.network.settings import NetworkSettings
from skerry.network.tables import (
    ADDRESSES,
    FLOATING_IPS,
    NETWORKS,
    PORTS,
    ROUTERS,
    SECURITY_RULES,
    SUBNETS,
    Described,
    Network,
    Port,
    Subnet,
)

# The device owners of the ports that this service binds itself.
INTERFACE = "network:router_interface"
GATEWAY = "network:router_gateway"
FLOATING = "network:floatingip"
ATTACHED = "skerry:attach"
OWN_DEVICES = (INTERFACE, GATEWAY, FLOATING, ATTACHED)


def plugs(tx: Transaction, ports: Sequence[Port]) -> list[Plug]:
    network_ids = {port.network_id for port in ports}
    mtus = {each.id: each.mtu for each in NETWORKS.all(tx, NETWORKS.c.id.in_(network_ids))}
    subnets = {each.id: each for each in SUBNETS.all(tx, SUBNETS.c.network_id.in_(network_ids))}
    held = ADDRESSES.grouped(tx, "port_id", (port.id for port in ports))
    group_ids = (group_id for port in ports for group_id in port.security_groups)
    rules = SECURITY_RULES.grouped(tx, "security_group_id", group_ids)
    permits = {
        group_id: list(map(ip_protocols.firewall_rule, found)) for group_id, found in rules.items()
    }

    def guard(port: Port) -> PortSecurity:
        return PortSecurity(
            permits=[permit for group_id in port.security_groups for permit in permits[group_id]],
            group_ids=port.security_groups,
            other_sources=_pairs(port.allowed_address_pairs),
        )

    return [
        Plug(
            port.id,
            port.network_id,
            port.mac_address,
            mtus[port.network_id],
            [_address(port, each.ip, subnets[each.subnet_id]) for each in held[port.id]],
            guard(port) if port.port_security_enabled else None,
            port.admin_state_up,
        )
        for port in ports
    ]


def connectors(service: NetworkService, tx: Transaction) -> Iterator[tuple[Described, Connector]]:
    """Yield what should be in place on this node, each with the row that it stands for."""
    attached = PORTS.all(tx, device_owner=ATTACHED, bound=True, node=service.cluster.name)
    for port, plug in zip(attached, plugs(tx, attached), strict=True):
        yield port, Attachment(port.device_id, plug)
    if service.cluster.is_oldest:  # Two routers would share addresses, and two uplinks make a loop.
        yield from _gateways(tx, service.settings)


def _gateways(tx: Transaction, settings: NetworkSettings) -> Iterator[tuple[Described, Connector]]:
    for network in NETWORKS.all(tx, NETWORKS.c.provider.in_(settings.providers)):
        interface = settings.providers[network.provider or ""]
        yield network, Uplink(uplink_id(network), network.id, network.mtu, interface)
    ports = PORTS.all(tx, PORTS.c.device_owner.in_((INTERFACE, GATEWAY)), bound=True)
    by_device: dict[str, dict[str, list[Plug]]] = {INTERFACE: {}, GATEWAY: {}}
    for port, plug in zip(ports, plugs(tx, ports), strict=True):
        by_device[port.device_owner].setdefault(port.device_id, []).append(plug)
    routers = ROUTERS.all(tx, admin_state_up=True)
    floating = FLOATING_IPS.grouped(tx, "router_id", (router.id for router in routers))
    for router in routers:
        plan = RouterPlan(
            id=router.id,
            inside=by_device[INTERFACE].get(router.id, []),
            outside=next(iter(by_device[GATEWAY].get(router.id, [])), None),
            snat=router.enable_snat,
            floating=[
                (f.floating_ip_address, f.fixed_ip_address or "") for f in floating[router.id]
            ],
            routes=_pairs(router.routes),
        )
        if plan.plugs:
            yield router, plan


def uplink_id(network: Network) -> str:
    return stable_id(f"uplink of {network.id}")


def _address(port: Port, ip: str, subnet: Subnet) -> PlugAddress:
    uses_resolver = port.is_guest and subnet.ip_version == 4 and not subnet.dns_nameservers
    return PlugAddress(
        ip=ip,
        cidr=subnet.cidr,
        gateway=subnet.gateway_ip,
        dhcp=subnet.enable_dhcp,
        nameservers=[RESOLVER_IP] if uses_resolver else subnet.dns_nameservers,
        routes=_pairs(subnet.host_routes),
    )


def _pairs(stored: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """JSON gives them back as lists, which would never equal what a driver has kept."""
    return [(first, second) for first, second in stored]
