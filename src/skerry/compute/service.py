from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from skerry.cluster.cluster import Cluster
from skerry.cluster.stats_poller import UNMEASURED, StatsPoller
from skerry.compute.drivers.devices import Features
from skerry.compute.drivers.protocol import Capacity, Hypervisor
from skerry.compute.quotas import ComputeQuotas
from skerry.compute.settings import ComputeSettings, HostSettings
from skerry.compute.signal_tally import SignalTally
from skerry.compute.tables import Guest
from skerry.core.backend import Backend, Blocker, Registry
from skerry.core.service import Service
from skerry.host.machine import DiskSpace, device_of
from skerry.image.service import ImageService
from skerry.network.service import NetworkService
from skerry.storage.disks import SharedDisks
from skerry.volume.service import VolumeService


class HostStats(NamedTuple):
    capacity: Capacity = Capacity(0, 0, DiskSpace(0, 0))
    features: Features = Features()
    device: int | None = None  # Of the disk that holds its guests' files.


@dataclass(frozen=True)
class Host(Backend[Hypervisor]):
    settings: HostSettings
    directory: Path | None = field(default=None, kw_only=True)  # Of real guests on this node.
    # A new host makes its own, and a copy of one keeps it.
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


@dataclass(frozen=True)
class ComputeService(Service):
    cluster: Cluster
    settings: ComputeSettings
    quota: ComputeQuotas
    hosts: Registry[Host]
    images: ImageService
    network: NetworkService
    volumes: VolumeService
    signals: SignalTally = field(default_factory=SignalTally)
    disks: SharedDisks = field(default_factory=SharedDisks)

    @property
    def zones(self) -> list[str]:
        return sorted({host.settings.availability_zone for host in self.hosts.values()})

    def hypervisor(self, host: str | None) -> Hypervisor:
        assert host, "the server must have been placed"
        return self.hosts[host].usable()

    def node_of(self, guest: Guest) -> str:
        return self.hosts[guest.host].node
