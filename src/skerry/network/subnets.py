import ipaddress
from itertools import pairwise
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid
from skerry.network import ownership
from skerry.network.addresses import Cidr, Ip, is_host, parse_cidr, parse_ip
from skerry.network.ownership import NewDescribed
from skerry.network.service import NetworkService
from skerry.network.tables import ADDRESSES, NETWORKS, SUBNETS, Subnet


class AllocationPool(Struct):
    start: str
    end: str


class HostRoute(Struct):
    destination: str
    nexthop: str


class NewSubnet(NewDescribed, kw_only=True):
    network_id: str
    cidr: str
    ip_version: Literal[4, 6] = 4
    gateway_ip: str | UnsetType | None = UNSET
    enable_dhcp: bool = True
    allocation_pools: Annotated[list[AllocationPool], Meta(max_length=64)] | None = None
    dns_nameservers: Annotated[list[str], Meta(max_length=5)] | None = None
    host_routes: Annotated[list[HostRoute], Meta(max_length=20)] | None = None


def create(ctx: Context[NetworkService], new: NewSubnet) -> Subnet:
    network = ownership.get_own(ctx, NETWORKS, new.network_id)
    version = new.ip_version
    cidr = _usable(parse_cidr(new.cidr, "cidr", version))
    for other in SUBNETS.all(ctx.tx, network_id=network.id, ip_version=version):
        if cidr.overlaps(ipaddress.ip_network(other.cidr)):
            raise Invalid(f"{cidr} overlaps with another subnet of the network, {other.cidr}.")
    gateway = _gateway(cidr, new.gateway_ip)
    subnet = Subnet(
        project_id=new.owner(ctx.caller),
        name=new.name,
        description=new.description,
        network_id=network.id,
        ip_version=version,
        cidr=str(cidr),
        gateway_ip=str(gateway) if gateway else None,
        enable_dhcp=new.enable_dhcp,
        allocation_pools=[(str(a), str(b)) for a, b in _pools(cidr, gateway, new.allocation_pools)],
        dns_nameservers=[str(parse_ip(ip, "dns_nameservers")) for ip in new.dns_nameservers or ()],
        host_routes=[
            (
                str(parse_cidr(route.destination, "host_routes", version)),
                str(parse_ip(route.nexthop, "host_routes", version)),
            )
            for route in new.host_routes or ()
        ],
    )
    return ownership.add(ctx.service, ctx.tx, SUBNETS, subnet)


def delete(ctx: Context[NetworkService], subnet_id: str) -> None:
    subnet = ownership.get_own(ctx, SUBNETS, subnet_id)
    if address := ADDRESSES.first(ctx.tx, subnet_id=subnet.id):
        raise Conflict(
            f"Subnet {subnet.id} is in use: port {address.port_id} has an address in it."
        )
    ownership.drop(ctx.tx, SUBNETS, subnet)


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


def _pools(
    cidr: Cidr, gateway: Ip | None, asked: list[AllocationPool] | None
) -> list[tuple[Ip, Ip]]:
    if not asked:
        first, last = cidr[1], cidr[-2 if cidr.version == 4 else -1]
        if gateway is None:
            return [(first, last)]
        below = [] if gateway == first else [(first, gateway - 1)]
        return below + ([] if gateway == last else [(gateway + 1, last)])
    pools = []
    for pool in asked:
        first = parse_ip(pool.start, "allocation_pools", cidr.version)
        last = parse_ip(pool.end, "allocation_pools", cidr.version)
        if not (is_host(first, cidr) and is_host(last, cidr) and int(first) <= int(last)):
            raise Invalid(f"The pool {first}-{last} is not a range of host addresses in {cidr}.")
        if gateway and int(first) <= int(gateway) <= int(last):
            raise Conflict(f"The pool {first}-{last} holds the gateway, {gateway}.")
        pools.append((first, last))
    for (_, end), (start, _) in pairwise(sorted(pools)):
        if int(start) <= int(end):
            raise Conflict(f"Two allocation pools overlap at {start}.")
    return pools
