from collections.abc import Mapping
from dataclasses import dataclass, field

from skerry.compute.drivers.protocol import Hypervisor
from skerry.compute.quotas import ComputeQuotas
from skerry.compute.settings import ComputeSettings, HostSettings
from skerry.compute.signal_tally import SignalTally
from skerry.core.backend import Backend
from skerry.core.service import Service
from skerry.image.service import ImageService
from skerry.network.service import NetworkService
from skerry.volume.service import VolumeService


@dataclass(frozen=True)
class Host(Backend[Hypervisor]):
    settings: HostSettings


@dataclass(frozen=True)
class ComputeService(Service):
    settings: ComputeSettings
    quota: ComputeQuotas
    hosts: Mapping[str, Host]
    images: ImageService
    network: NetworkService
    volumes: VolumeService
    signals: SignalTally = field(default_factory=SignalTally)

    @property
    def zones(self) -> list[str]:
        return sorted({host.settings.availability_zone for host in self.hosts.values()})

    def hypervisor(self, host: str | None) -> Hypervisor:
        assert host, "the server must have been placed"
        return self.hosts[host].usable()
