"""Choosing a new subnet's range in a pool."""

from ipaddress import ip_network

from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, OverQuota
from skerry.network.ip_addresses import Cidr, without
from skerry.network.tables import SUBNETS, SubnetPool


def allocate_range(
    tx: Transaction, pool: SubnetPool, project_id: str, asked: Cidr | int | None
) -> Cidr:
    """Given a prefix length or nothing, take the start of the smallest free block that fits."""
    subnets = SUBNETS.all(tx, subnetpool_id=pool.id)
    free = without(pool.prefixes, (subnet.cidr for subnet in subnets))
    asked = pool.default_prefixlen if asked is None else asked
    length = asked if isinstance(asked, int) else asked.prefixlen
    if not pool.min_prefixlen <= length <= pool.max_prefixlen:
        raise Invalid(
            f"Subnet pool {pool.id} gives prefix lengths from {pool.min_prefixlen} to "
            f"{pool.max_prefixlen}, not {length}."
        )
    cidr = _first_fit(pool, free, length) if isinstance(asked, int) else asked
    if without([str(cidr)], free):
        raise Conflict(f"{cidr} is not free in subnet pool {pool.id}.")
    own = [ip_network(subnet.cidr) for subnet in subnets if subnet.project_id == project_id]
    unit, noun = (1, "addresses") if pool.ip_version == 4 else (2**64, "/64 networks")
    if (
        pool.default_quota
        and sum(x.num_addresses for x in (*own, cidr)) > pool.default_quota * unit
    ):
        raise OverQuota(f"Subnet pool {pool.id} gives a project {pool.default_quota} {noun}.")
    return cidr


def _first_fit(pool: SubnetPool, free: list[str], length: int) -> Cidr:
    fitting = [block for block in map(ip_network, free) if block.prefixlen <= length]
    if not fitting:
        raise Conflict(f"Subnet pool {pool.id} has no free /{length}.")
    return ip_network((max(fitting, key=lambda block: block.prefixlen).network_address, length))
