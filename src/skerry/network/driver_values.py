"""Turning rows into the plain values that the driver takes."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from skerry.core.database import Transaction
from skerry.core.table import stable_id
from skerry.network import dhcp_options, ip_protocols
from skerry.network.drivers.protocol import (
    RESOLVER_IP,
    Attachment,
    Connector,
    FirewallRule,
    Forwarding,
    Plug,
    PlugAddress,
    PortSecurity,
    RouterPlan,
    Uplink,
)
from skerry.network.ip_addresses import merged
from skerry.network.service import NetworkService
from skerry.network.settings import NetworkSettings
from skerry.network.tables import (
    ADDRESS_GROUPS,
    ADDRESSES,
    FLOATING_IPS,
    NETWORKS,
    PORT_FORWARDINGS,
    PORTS,
    ROUTERS,
    SECURITY_RULES,
    SUBNET_POOLS,
    SUBNETS,
    Described,
    FloatingIp,
    Network,
    Port,
    SecurityRule,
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
    networks = {each.id: each for each in NETWORKS.all(tx, NETWORKS.c.id.in_(network_ids))}
    subnets = {each.id: each for each in SUBNETS.all(tx, SUBNETS.c.network_id.in_(network_ids))}
    held = ADDRESSES.grouped(tx, "port_id", (port.id for port in ports))
    scope_of = scopes(tx, list(subnets.values()))
    permits = _permits(tx, {group_id for port in ports for group_id in port.security_groups})

    def address(port: Port, ip: str, subnet: Subnet) -> PlugAddress:
        uses_resolver = port.is_guest and subnet.ip_version == 4 and not subnet.dns_nameservers
        return PlugAddress(
            ip=ip,
            cidr=subnet.cidr,
            gateway=subnet.gateway_ip,
            dhcp=subnet.enable_dhcp,
            nameservers=[RESOLVER_IP] if uses_resolver else subnet.dns_nameservers,
            routes=_pairs(subnet.host_routes),
            domain=networks[port.network_id].dns_domain.removesuffix("."),
            ipv6_mode=subnet.ipv6_mode,
            advertised=subnet.ipv6_ra_mode is not None,
            scope_id=scope_of[subnet.id],
        )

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
            networks[port.network_id].mtu,
            [address(port, each.ip, subnets[each.subnet_id]) for each in held[port.id]],
            guard(port) if port.port_security_enabled else None,
            port.admin_state_up,
            [dhcp_options.for_driver(*option) for option in port.extra_dhcp_opts],
        )
        for port in ports
    ]


def scopes(tx: Transaction, subnets: Sequence[Subnet]) -> dict[str, str | None]:
    """Return the id of each subnet's address scope, if it is in one."""
    pools = SUBNET_POOLS.grouped(tx, "id", filter(None, (each.subnetpool_id for each in subnets)))
    return {
        each.id: pools[each.subnetpool_id][0].address_scope_id if each.subnetpool_id else None
        for each in subnets
    }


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
                (f.floating_ip_address, f.fixed_ip_address)
                for f in floating[router.id]
                if f.fixed_ip_address
            ],
            forwardings=_forwardings(tx, [f for f in floating[router.id] if not f.port_id]),
            routes=_pairs(router.routes),
        )
        if plan.plugs:
            yield router, plan


def uplink_id(network: Network) -> str:
    return stable_id(f"uplink of {network.id}")


def _forwardings(tx: Transaction, floating_ips: Sequence[FloatingIp]) -> list[Forwarding]:
    found = PORT_FORWARDINGS.grouped(tx, "floatingip_id", (each.id for each in floating_ips))
    return [
        Forwarding(
            protocol=each.protocol,
            floating=floating.floating_ip_address,
            ports=(each.external_port, each.last_external_port),
            fixed=each.internal_ip_address,
            fixed_ports=(each.internal_port, each.last_internal_port),
        )
        for floating in floating_ips
        for each in found[floating.id]
    ]


def _permits(tx: Transaction, group_ids: set[str]) -> dict[str, list[FirewallRule]]:
    """Return the rules of each group. One about an address group without addresses admits none."""
    rules = SECURITY_RULES.grouped(tx, "security_group_id", group_ids)
    named = (rule.remote_address_group_id for found in rules.values() for rule in found)
    address_groups = ADDRESS_GROUPS.grouped(tx, "id", filter(None, named))

    def permits(rule: SecurityRule) -> Iterator[FirewallRule]:
        permit = ip_protocols.firewall_rule(rule)
        if rule.remote_address_group_id is None:
            yield permit
            return
        (group,) = address_groups[rule.remote_address_group_id]
        if cidrs := merged(
            each for each in group.addresses if (":" in each) == (permit.version == 6)
        ):
            yield structs.replace(permit, cidrs=cidrs)

    return {key: [x for rule in found for x in permits(rule)] for key, found in rules.items()}


def _pairs(stored: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """JSON gives them back as lists, which would never equal what a driver has kept."""
    return [(first, second) for first, second in stored]
