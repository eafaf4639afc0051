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
from skerry.core.counters import Account
from skerry.core.database import Transaction
from skerry.core.inventory import Item, on_backend
from skerry.core.table import Condition
from skerry.host.machine import device_of
from skerry.placement.capacity import Measure, Space
from skerry.placement.scheduler import Candidate, Demand, choose
from skerry.storage.disks import DiskUser, SharedDisks
from skerry.storage.driver import HasOverhead, MeasuringPools, OnLocalDisk, StorageDriver
from skerry.storage.settings import DEFAULT_ZONE, BackendSettings
from skerry.storage.tables import pool_account, provisioned_by_pool

D = TypeVar("D", bound=StorageDriver, covariant=True)
K = TypeVar("K")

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
        # Checking for a protocol takes longer than measuring a pool.
        locate = driver.pool_location if isinstance(driver, OnLocalDisk) else None
        overhead = driver.overhead if isinstance(driver, HasOverhead) else None
        capabilities = driver.pool_capabilities if isinstance(driver, MeasuringPools) else None
        return {
            pool: PoolStats(
                *driver.space(pool),
                device_of(locate(pool)) if locate else None,
                overhead(pool) if overhead else 0,
                dict(capabilities(pool)) if capabilities else {},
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
        self._candidates: dict[str, _Candidates] = {}  # By back end.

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
        with counters.comparing(tx, self._disks.neighbours):
            used, shared = provisioned_by_pool(tx, self.service), self._disks.spaces(tx)
        found: list[Candidate] = []
        for name, backend in self.backends.items():
            if (known := self._candidates.get(name)) is None or not known.describes(backend):
                known = self._candidates[name] = _Candidates(self.service, backend)
            found += known.at(used, shared)
        return found

    def choose(self, tx: Transaction, demand: Demand) -> Candidate:
        return choose(self.candidates(tx), demand)

    def require_configured(self, tx: Transaction) -> None:
        in_use = provisioned_by_pool(tx, self.service)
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
                if device is None or isinstance(total, str | None) or isinstance(free, str | None):
                    continue
                pool = f"{backend.name}#{name}"
                yield DiskUser(
                    f"{self.service} {pool}",
                    pool_account(self.service, pool),
                    *(backend.node, device, total, free),
                    settings.max_over_subscription_ratio,
                    settings.capacity_gib,
                    settings.reserved_percentage,
                    overhead,
                )


class _Figures(NamedTuple):
    """All that a candidate is built from, apart from its back end."""

    stats: Mapping[str, PoolStats]  # By the pool's own name, without the back end's.
    used: Mapping[str, int]
    shared: Mapping[Account, Space]


class _Candidates:
    """One back end's pools as the scheduler sees them. Each is reused while its figures stay."""

    def __init__(self, service: str, backend: StorageBackend[StorageDriver]) -> None:
        self._service, self._backend, self._outage = service, backend, backend.outage
        self._pools = {pool_account(service, pool): pool for pool in _pools_of([backend])}
        # One attribute, which is replaced whole, because several threads ask at once.
        self._last: tuple[_Figures, dict[str, Candidate]] | None = None

    def describes(self, backend: StorageBackend[StorageDriver]) -> bool:
        return backend is self._backend and backend.outage == self._outage

    def at(self, used: Mapping[str, int], shared: Mapping[Account, Space]) -> Iterable[Candidate]:
        now = _Figures(self._backend.stats.value, used, shared)
        if (last := self._last) is None:
            built = {pool: self._build(pool, now) for pool in self._pools.values()}
        else:
            then, built = last
            changed = {
                *(f"{self._backend.name}#{name}" for name in _changed(then.stats, now.stats)),
                *_changed(then.used, used),
                *(self._pools.get(account, "") for account in _changed(then.shared, shared)),
            }
            built = built | {pool: self._build(pool, now) for pool in changed if pool in built}
        self._last = now, built
        return built.values()

    def _build(self, pool: str, figures: _Figures) -> Candidate:
        backend, settings = self._backend, self._backend.settings
        stats = figures.stats[pool_name(pool)]
        space = figures.shared.get(pool_account(self._service, pool)) or Space(
            total=_capped(stats.total, settings.capacity_gib),
            free=_capped(stats.free, settings.capacity_gib),
            provisioned=figures.used.get(pool, 0) + stats.overhead,
            reserved_percentage=settings.reserved_percentage,
            ratio=settings.max_over_subscription_ratio,
        )
        capabilities = {
            **backend.capabilities,
            **stats.capabilities,
            f"{self._service}_backend_name": backend.name.rpartition("@")[2],
            "pool_name": pool_name(pool),
            "vendor_name": "Skerry",
            "total_capacity_gb": space.total,
            "free_capacity_gb": space.free,
            "provisioned_capacity_gb": space.provisioned,
            "allocated_capacity_gb": space.provisioned,
            "reserved_percentage": space.reserved_percentage,
            "max_over_subscription_ratio": space.ratio,
        }
        return Candidate(pool, backend.zone, {GIB_UNIT: space}, capabilities, self._outage)


def _changed(before: Mapping[K, object], after: Mapping[K, object]) -> list[K]:
    if before is after:
        return []
    return [key for key in before.keys() | after.keys() if before.get(key) != after.get(key)]


def _pools_of(backends: Iterable[StorageBackend[D]]) -> list[str]:
    return [f"{each.name}#{pool}" for each in backends for pool in each.settings.pools]


def _capped(measure: Measure, limit: int | None) -> Measure:
    if not isinstance(measure, int | float):
        return limit or measure or "unknown"
    return min(measure, limit or measure)
