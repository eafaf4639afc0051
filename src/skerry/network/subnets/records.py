"""Creating, changing and deleting subnets."""

import ipaddress
from collections.abc import Sequence
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Json, Text, Unsupported, given, refuse_unsupported
from skerry.network import ownership, sync
from skerry.network.driver_values import INTERFACE
from skerry.network.ip_addresses import Cidr, Ip, is_host, parse_cidr, parse_ip
from skerry.network.ownership import NameChanges, Tags
from skerry.network.service import NetworkService
from skerry.network.subnet_pools.allocation import allocate_range
from skerry.network.subnets import ipv6_modes
from skerry.network.subnets.allocation_pools import AllocationPool, default_pools, parse_pools
from skerry.network.subnets.ipv6_modes import Mode
from skerry.network.tables import (
    ADDRESSES,
    NETWORKS,
    PORTS,
    SUBNET_POOLS,
    SUBNETS,
    Subnet,
    SubnetPool,
)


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


class NewSubnet(SubnetChanges, kw_only=True, forbid_unknown_fields=False):
    network_id: str
    cidr: str | None = None
    ip_version: int = 4
    project_id: Text | None = None
    tenant_id: Text | None = None
    tags: Tags = []
    dns_publish_fixed_ip: Unsupported = None
    segment_id: Unsupported = None
    service_types: Unsupported = None
    ipv6_address_mode: Mode | None = None
    ipv6_ra_mode: Mode | None = None
    subnetpool_id: str | None = None
    use_default_subnetpool: bool = False
    prefixlen: Annotated[int, Meta(ge=0, le=128)] | None = None


def create_subnet(ctx: Context[NetworkService], new: NewSubnet) -> Subnet:
    refuse_unsupported(new)
    network = ownership.get_own(ctx, NETWORKS, new.network_id)
    if new.ip_version not in (4, 6):
        raise Invalid(f"'ip_version' must be 4 or 6, not {new.ip_version}.")
    owner_id, pool = ctx.caller.owner_for(new.project_id or new.tenant_id), _pool(ctx, new)
    cidr = _usable(_range(ctx.tx, new, pool, owner_id))
    for other in SUBNETS.all(ctx.tx, network_id=network.id, ip_version=cidr.version):
        if other.subnetpool_id != (pool.id if pool else None):
            raise Invalid(
                f"The network's IPv{cidr.version} subnets must all be of one subnet pool."
            )
        if cidr.overlaps(ipaddress.ip_network(other.cidr)):
            raise Invalid(f"{cidr} overlaps with another subnet of the network, {other.cidr}.")
    gateway = _gateway(cidr, new.gateway_ip)
    subnet = Subnet(
        project_id=owner_id,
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
        subnetpool_id=pool.id if pool else None,
        ipv6_address_mode=new.ipv6_address_mode,
        ipv6_ra_mode=new.ipv6_ra_mode,
    )
    subnet = structs.replace(subnet, **_options(cidr, new))
    ipv6_modes.check(subnet)
    ownership.revise(ctx.tx, NETWORKS, network)
    subnet = ownership.add(ctx.service, ctx.tx, SUBNETS, subnet)
    if subnet.is_autoconfigured:
        ipv6_modes.address_ports(ctx, subnet)
    return subnet


def update_subnet(ctx: Context[NetworkService], subnet_id: str, changes: SubnetChanges) -> Subnet:
    subnet = ownership.get_on_own_network(ctx, SUBNETS, subnet_id)
    cidr = ipaddress.ip_network(subnet.cidr)
    gateway = _gateway(cidr, given(changes).get("gateway_ip", subnet.gateway_ip))
    gateway_ip = str(gateway) if gateway else None
    held = ADDRESSES.first(ctx.tx, subnet_id=subnet.id, ip=subnet.gateway_ip)
    holder = held and PORTS.first(ctx.tx, id=held.port_id, device_owner=INTERFACE, bound=True)
    if holder and gateway_ip != subnet.gateway_ip:
        text = f"The gateway {subnet.gateway_ip} is in use by a router."
        raise Conflict(text).named("GatewayIpInUse")
    kept = [AllocationPool(first, last) for first, last in subnet.allocation_pools]
    pools = parse_pools(cidr, gateway, given(changes).get("allocation_pools", kept) or [])
    sync.after_commit(ctx)
    fields = _options(cidr, changes) | {"gateway_ip": gateway_ip, "allocation_pools": pools}
    ipv6_modes.check(subnet := ownership.change(ctx.tx, SUBNETS, subnet, **fields))
    return subnet


def delete_subnet(ctx: Context[NetworkService], subnet_id: str) -> None:
    subnet = ownership.get_on_own_network(ctx, SUBNETS, subnet_id)
    if subnet.is_autoconfigured:
        ipv6_modes.release_ports(ctx, subnet)
    if ADDRESSES.first(ctx.tx, subnet_id=subnet.id):
        text = f"Subnet {subnet.id} is in use: a port has an address in it."
        raise Conflict(text).named("SubnetInUse")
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


def _pool(ctx: Context[NetworkService], new: NewSubnet) -> SubnetPool | None:
    if new.use_default_subnetpool:
        if new.subnetpool_id:
            raise Invalid("Give at most one of 'subnetpool_id' and 'use_default_subnetpool'.")
        usable = ownership.visible(ctx.caller, SUBNET_POOLS)
        pool = SUBNET_POOLS.first(ctx.tx, usable, is_default=True, ip_version=new.ip_version)
        if pool is None:
            raise Invalid(f"There is no default subnet pool for IPv{new.ip_version}.")
        return pool
    if not new.subnetpool_id:
        return None
    pool = ownership.get(ctx.tx, ctx.caller, SUBNET_POOLS, new.subnetpool_id)
    if pool.ip_version != new.ip_version:
        raise Invalid(f"Subnet pool {pool.id} is for IPv{pool.ip_version}, unlike 'ip_version'.")
    return pool


def _range(tx: Transaction, new: NewSubnet, pool: SubnetPool | None, project_id: str) -> Cidr:
    cidr = None if new.cidr is None else parse_cidr(new.cidr, "cidr", new.ip_version)
    if cidr and new.prefixlen is not None:
        raise Invalid("Give at most one of 'cidr' and 'prefixlen'.")
    if pool:
        return allocate_range(tx, pool, project_id, cidr or new.prefixlen)
    if cidr is None:
        raise Invalid("A subnet needs a 'cidr' or a subnet pool.")
    return cidr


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
