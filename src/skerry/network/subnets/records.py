"""Creating, changing and deleting subnets."""

import ipaddress
from collections.abc import Sequence
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Json, Text, Unsupported, given, refuse_unsupported
from skerry.network import ownership, sync
from skerry.network.driver_values import INTERFACE
from skerry.network.ip_addresses import Cidr, Ip, is_host, parse_cidr, parse_ip
from skerry.network.ownership import NameChanges, Tags
from skerry.network.service import NetworkService
from skerry.network.subnets.allocation_pools import AllocationPool, default_pools, parse_pools
from skerry.network.tables import ADDRESSES, NETWORKS, PORTS, SUBNETS, Subnet


class HostRoute(Struct):
    destination: str
    nexthop: str


class SubnetChanges(NameChanges, kw_only=True):
    gateway_ip: str | UnsetType | None = UNSET
    enable_dhcp: bool | UnsetType = UNSET
    allocation_pools: Annotated[list[AllocationPool], Meta(max_length=64)] | UnsetType | None = (
        UNSET
    )
    dns_nameservers: Annotated[list[str], Meta(max_length=5)] | UnsetType | None = UNSET
    host_routes: Annotated[list[HostRoute], Meta(max_length=20)] | UnsetType | None = UNSET


class NewSubnet(SubnetChanges, kw_only=True):
    network_id: str
    cidr: str
    ip_version: int = 4
    project_id: Text | None = None
    tenant_id: Text | None = None
    tags: Tags = []
    dns_publish_fixed_ip: Unsupported = None
    segment_id: Unsupported = None
    service_types: Unsupported = None
    ipv6_address_mode: Unsupported = None
    ipv6_ra_mode: Unsupported = None
    subnetpool_id: Unsupported = None


def create_subnet(ctx: Context[NetworkService], new: NewSubnet) -> Subnet:
    refuse_unsupported(new)
    network = ownership.get_own(ctx, NETWORKS, new.network_id)
    if new.ip_version not in (4, 6):
        raise Invalid(f"'ip_version' must be 4 or 6, not {new.ip_version}.")
    cidr = _usable(parse_cidr(new.cidr, "cidr", new.ip_version))
    for other in SUBNETS.all(ctx.tx, network_id=network.id, ip_version=cidr.version):
        if cidr.overlaps(ipaddress.ip_network(other.cidr)):
            raise Invalid(f"{cidr} overlaps with another subnet of the network, {other.cidr}.")
    gateway = _gateway(cidr, new.gateway_ip)
    subnet = Subnet(
        project_id=ctx.caller.owner_for(new.project_id or new.tenant_id),
        tags=new.tags,
        network_id=network.id,
        ip_version=cidr.version,
        cidr=str(cidr),
        gateway_ip=str(gateway) if gateway else None,
        enable_dhcp=True,
        allocation_pools=parse_pools(
            cidr, gateway, new.allocation_pools or default_pools(cidr, gateway)
        ),
        dns_nameservers=[],
        host_routes=[],
    )
    subnet = structs.replace(subnet, **_options(cidr, new))
    ownership.revise(ctx.tx, NETWORKS, network)
    return ownership.add(ctx.service, ctx.tx, SUBNETS, subnet)


def update_subnet(ctx: Context[NetworkService], subnet_id: str, changes: SubnetChanges) -> Subnet:
    subnet = ownership.get_own(ctx, SUBNETS, subnet_id)
    cidr = ipaddress.ip_network(subnet.cidr)
    gateway = _gateway(cidr, given(changes).get("gateway_ip", subnet.gateway_ip))
    gateway_ip = str(gateway) if gateway else None
    held = ADDRESSES.first(ctx.tx, subnet_id=subnet.id, ip=subnet.gateway_ip)
    holder = held and PORTS.first(ctx.tx, id=held.port_id, device_owner=INTERFACE, bound=True)
    if holder and gateway_ip != subnet.gateway_ip:
        raise Conflict(f"The gateway {subnet.gateway_ip} is in use by a router.")
    kept = [AllocationPool(first, last) for first, last in subnet.allocation_pools]
    pools = parse_pools(cidr, gateway, given(changes).get("allocation_pools", kept) or [])
    sync.after_commit(ctx)
    fields = _options(cidr, changes) | {"gateway_ip": gateway_ip, "allocation_pools": pools}
    return ownership.change(ctx.tx, SUBNETS, subnet, **fields)


def delete_subnet(ctx: Context[NetworkService], subnet_id: str) -> None:
    subnet = ownership.get_own(ctx, SUBNETS, subnet_id)
    if ADDRESSES.first(ctx.tx, subnet_id=subnet.id):
        raise Conflict(f"Subnet {subnet.id} is in use: a port has an address in it.")
    ownership.revise(ctx.tx, NETWORKS, NETWORKS.get(ctx.tx, subnet.network_id))
    ownership.drop(ctx.tx, SUBNETS, subnet)


def parse_routes(
    routes: Sequence[HostRoute], field: str, version: int | None = None
) -> list[tuple[str, str]]:
    parsed = []
    for route in routes:
        destination = parse_cidr(route.destination, field, version)
        parsed.append((str(destination), str(parse_ip(route.nexthop, field, destination.version))))
    return parsed


def _options(cidr: Cidr, changes: SubnetChanges) -> Json:
    fields = changes.naming
    if changes.enable_dhcp is not UNSET:
        fields["enable_dhcp"] = changes.enable_dhcp
    if changes.dns_nameservers is not UNSET:
        servers = changes.dns_nameservers or ()
        fields["dns_nameservers"] = [str(parse_ip(ip, "dns_nameservers")) for ip in servers]
    if changes.host_routes is not UNSET:
        fields["host_routes"] = parse_routes(changes.host_routes or [], "host_routes", cidr.version)
    return fields


def _usable(cidr: Cidr) -> Cidr:
    first = cidr.network_address
    if cidr.num_addresses < 4:
        raise Invalid(f"{cidr} is too small to hold a gateway and a host.")
    if first.is_multicast or first.is_loopback or first.is_unspecified or first.is_link_local:
        raise Invalid(f"{cidr} is a special range that hosts cannot be addressed in.")
    return cidr


def _gateway(cidr: Cidr, asked: str | UnsetType | None) -> Ip | None:
    if asked is UNSET:
        return cidr[1]
    if asked is None:
        return None
    if not is_host(gateway := parse_ip(asked, "gateway_ip", cidr.version), cidr):
        raise Invalid(f"The gateway {gateway} is not a host address of {cidr}.")
    return gateway
