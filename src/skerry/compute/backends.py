"""A compute host: its hypervisor driver, its settings and its latest measurements."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from skerry.cluster.stats_poller import UNMEASURED, StatsPoller
from skerry.compute.drivers.devices import Features
from skerry.compute.drivers.protocol import Capacity, Hypervisor
from skerry.compute.settings import HostSettings
from skerry.core.backend import Backend, Blocker
from skerry.host.machine import DiskSpace, device_of


class HostStats(NamedTuple):
    capacity: Capacity = Capacity(0, 0, DiskSpace(0, 0))
    features: Features = Features()
    device: int | None = None  # The device number of the disk that holds its guests' files.


@dataclass(frozen=True)
class Host(Backend[Hypervisor]):
    settings: HostSettings
    # Where the guests' files are. It is None for a simulated host and for another node's.
    directory: Path | None = field(default=None, kw_only=True)
    # A new host creates its own poller, and a copy of a host shares the original's.
    stats: StatsPoller[HostStats] = field(default=UNMEASURED, kw_only=True)

    def __post_init__(self) -> None:
        if self.stats is UNMEASURED:
            object.__setattr__(self, "stats", StatsPoller(self._measure, HostStats()))

    @property
    def features(self) -> Features:
        return self.stats.value.features

    @property
    def measured_blockers(self) -> Sequence[Blocker]:
        return self.stats.blockers

    def _measure(self) -> HostStats:
        device = device_of(self.directory) if self.directory else None
        return HostStats(self.driver.capacity(), self.driver.features(), device)
