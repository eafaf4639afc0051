"""A service's back ends and their pools."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import sqlalchemy as sa

from skerry.cluster.stats_poller import UNMEASURED, StatsPoller
from skerry.core import counters
from skerry.core.backend import (
    DEFAULT_NODE,
    Backend,
    Blocker,
    Registry,
    qualified,
    require_configured,
)
from skerry.core.database import Transaction
from skerry.core.inventory import Item, on_backend
from skerry.core.table import Condition
from skerry.host.machine import device_of
from skerry.placement.capacity import Measure, Space
from skerry.placement.scheduler import Candidate, Demand, choose
from skerry.storage.disks import DiskUser, SharedDisks
from skerry.storage.driver import HasOverhead, MeasuringPools, OnLocalDisk, StorageDriver
from skerry.storage.settings import DEFAULT_ZONE, BackendSettings
from skerry.storage.tables import pool_account

D = TypeVar("D", bound=StorageDriver, covariant=True)

GIB_UNIT = "GiB"


class PoolStats(NamedTuple):
    """The GiB of a pool, and the device under it if that is a disk of its node."""

    total: Measure
    free: Measure
    device: int | None = None
    overhead: float = 0  # What the driver has promised beyond the sizes of the rows.
    capabilities: Mapping[str, object] = {}  # Those that its driver measures.


@dataclass(frozen=True)
class StorageBackend(Backend[D]):
    settings: BackendSettings
    capabilities: Mapping[str, object]  # The driver's, and those that configuration gives.
    # A new back end makes its own poller, and a copy of a back end keeps the original's.
    stats: StatsPoller[Mapping[str, PoolStats]] = field(default=UNMEASURED, kw_only=True)

    def __post_init__(self) -> None:
        if self.stats is UNMEASURED:
            unknown = dict.fromkeys(self.settings.pools, PoolStats(0, 0))
            object.__setattr__(self, "stats", StatsPoller(self._measure, unknown))

    @property
    def zone(self) -> str:
        return self.settings.storage_availability_zone or DEFAULT_ZONE

    @property
    def measured_blockers(self) -> Sequence[Blocker]:
        return self.stats.blockers

    def _measure(self) -> Mapping[str, PoolStats]:
        driver = self.driver
        return {
            pool: PoolStats(
                *driver.space(pool),
                device_of(driver.pool_location(pool)) if isinstance(driver, OnLocalDisk) else None,
                driver.overhead(pool) if isinstance(driver, HasOverhead) else 0,
                driver.pool_capabilities(pool) if isinstance(driver, MeasuringPools) else {},
            )
            for pool in self.settings.pools
        }


def backend_name(pool: str) -> str:
    return pool.partition("#")[0]


def pool_name(pool: str) -> str:
    return pool.partition("#")[2]


def on_host(pool: sa.Column[str], host: str) -> Condition:
    """Select the rows on "NODE@BACKEND" or in "NODE@BACKEND#POOL"."""
    node, _, name = host.partition("@")
    place = qualified(node, name)
    return (pool == place) | pool.startswith(f"{place}#", autoescape=True)


class Pools(Generic[D]):
    """One service's pools. Each is named "BACKEND#POOL", with the back end's cluster-wide name."""

    def __init__(
        self,
        service: str,
        node: str,
        backends: Iterable[StorageBackend[D]],
        disks: SharedDisks | None = None,
    ) -> None:
        self.service = service
        self.backends = Registry(node, backends)
        self._disks = disks or SharedDisks()
        self._disks.sources.append(self._disk_users)

    @property
    def zones(self) -> list[str]:
        return sorted({backend.zone for backend in self.backends.values()})

    def is_own(self, pool: str) -> bool:
        return self.backends.is_own(backend_name(pool))

    def names(self) -> list[str]:
        return _pools_of(self.backends.values())

    def own(self) -> list[str]:
        return _pools_of(self.backends.own)

    def gone(self) -> list[str]:
        """Return the pools of nodes that were removed."""
        return _pools_of(self.backends[name] for name in self.backends.gone)

    def backend(self, pool: str) -> StorageBackend[D]:
        return self.backends[backend_name(pool)]

    def measured_capabilities(self, pool: str) -> Mapping[str, object]:
        return self.backend(pool).stats.value[pool_name(pool)].capabilities

    def host(self, pool: str | None) -> str | None:
        """Return OpenStack's name for a pool or a back end."""
        return pool if pool is None or "@" in pool else f"{DEFAULT_NODE}@{pool}"

    def candidates(self, tx: Transaction) -> list[Candidate]:
        """Describe the pools by their latest measurements. No driver is called."""
        pools, shared = self.names(), self._disks.spaces(tx)
        accounts = {pool: pool_account(self.service, pool) for pool in pools}
        used = counters.read(tx, (account.scope for account in accounts.values()))
        return [
            self._candidate(pool, shared.get(account) or self._space(pool, used.get(account, 0)))
            for pool, account in accounts.items()
        ]

    def choose(self, tx: Transaction, demand: Demand) -> Candidate:
        return choose(self.candidates(tx), demand)

    def require_configured(self, tx: Transaction) -> None:
        in_use = (
            account.scope.removeprefix("pool:")
            for account in counters.read(tx)
            if account == pool_account(self.service, account.scope.removeprefix("pool:"))
        )
        require_configured(f"{self.service} pool", in_use, _pools_of(self.backends.known.values()))

    def inventory(self) -> Iterator[Item]:
        for backend in self.backends.own:
            for item in backend.driver.inventory():
                yield (
                    item
                    if item.problem
                    else item._replace(kind=on_backend(item.kind, backend.name))
                )

    def _disk_users(self) -> Iterator[DiskUser]:
        for backend in (each for each in self.backends.values() if not each.blockers):
            settings = backend.settings
            for name, (total, free, device, overhead, _) in backend.stats.value.items():
                pool = f"{backend.name}#{name}"
                if device is None or isinstance(total, str | None) or isinstance(free, str | None):
                    continue
                yield DiskUser(
                    f"{self.service} {pool}",
                    pool_account(self.service, pool),
                    *(backend.node, device, total, free),
                    settings.max_over_subscription_ratio,
                    settings.capacity_gib,
                    settings.reserved_percentage,
                    overhead,
                )

    def _space(self, pool: str, provisioned: int) -> Space:
        backend = self.backend(pool)
        settings, figures = backend.settings, backend.stats.value[pool_name(pool)]
        return Space(
            total=_capped(figures.total, settings.capacity_gib),
            free=_capped(figures.free, settings.capacity_gib),
            provisioned=provisioned + figures.overhead,
            reserved_percentage=settings.reserved_percentage,
            ratio=settings.max_over_subscription_ratio,
        )

    def _candidate(self, pool: str, space: Space) -> Candidate:
        backend = self.backend(pool)
        capabilities = {
            **backend.capabilities,
            **self.measured_capabilities(pool),
            f"{self.service}_backend_name": backend.name.rpartition("@")[2],
            "pool_name": pool_name(pool),
            "vendor_name": "Skerry",
            "total_capacity_gb": space.total,
            "free_capacity_gb": space.free,
            "provisioned_capacity_gb": space.provisioned,
            "allocated_capacity_gb": space.provisioned,
            "reserved_percentage": space.reserved_percentage,
            "max_over_subscription_ratio": space.ratio,
        }
        return Candidate(pool, backend.zone, {GIB_UNIT: space}, capabilities, backend.outage)


def _pools_of(backends: Iterable[StorageBackend[D]]) -> list[str]:
    return [f"{each.name}#{pool}" for each in backends for pool in each.settings.pools]


def _capped(measure: Measure, limit: int | None) -> Measure:
    if not isinstance(measure, int | float):
        return limit or measure or "unknown"
    return min(measure, limit or measure)
