"""The pools whose use is measured."""

from collections.abc import Iterator
from typing import NamedTuple

from skerry.core.database import Transaction
from skerry.core.fields import GIB
from skerry.node.cloud import Cloud
from skerry.storage.pools import GIB_UNIT


class PoolUse(NamedTuple):
    service: str
    name: str
    zone: str
    is_own: bool  # This node runs its back end.
    total: int | None  # In bytes. This and the next are None while they cannot be measured.
    used: int | None


def pools_in_use(cloud: Cloud, tx: Transaction) -> Iterator[PoolUse]:
    """Give the figures that the scheduler has. No driver is called."""
    for pools in (cloud.shares.pools, cloud.volumes.pools):
        for pool in pools.candidates(tx):
            total, free = pool.spaces[GIB_UNIT].total, pool.spaces[GIB_UNIT].free
            use = PoolUse(pools.service, pool.name, pool.zone, pools.is_own(pool.name), None, None)
            if isinstance(total, int | float) and isinstance(free, int | float) and not pool.outage:
                use = use._replace(total=round(total * GIB), used=round((total - free) * GIB))
            yield use
