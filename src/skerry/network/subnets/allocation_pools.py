"""A subnet's allocation pools: the ranges from which ports get their addresses."""

from itertools import pairwise

from msgspec import Struct

from skerry.core.errors import Conflict, Invalid
from skerry.network.ip_addresses import Cidr, Ip, is_host, parse_ip


class AllocationPool(Struct):
    start: str
    end: str


def default_pools(cidr: Cidr, gateway: Ip | None) -> list[AllocationPool]:
    """Return the pools that hold every host address but the gateway's."""
    first, last = cidr[1], cidr[-2 if cidr.version == 4 else -1]
    if gateway is None:
        ranges = [(first, last)]
    else:
        ranges = [] if gateway == first else [(first, gateway - 1)]
        ranges += [] if gateway == last else [(gateway + 1, last)]
    return [AllocationPool(str(start), str(end)) for start, end in ranges]


def parse_pools(
    cidr: Cidr, gateway: Ip | None, asked: list[AllocationPool]
) -> list[tuple[str, str]]:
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
    return [(str(first), str(last)) for first, last in pools]
