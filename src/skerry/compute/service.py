from dataclasses import dataclass, field

from skerry.cluster.cluster import Cluster
from skerry.compute.drivers.protocol import Hypervisor
from skerry.compute.quotas import ComputeQuotas
from skerry.compute.settings import ComputeSettings, HostSettings
from skerry.compute.signal_tally import SignalTally
from skerry.compute.tables import Guest
from skerry.core.backend import Backend, Registry
from skerry.core.service import Service
from skerry.image.service import ImageService
from skerry.network.service import NetworkService
from skerry.volume.service import VolumeService


@dataclass(frozen=True)
class Host(Backend[Hypervisor]):
    settings: HostSettings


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

    @property
    def zones(self) -> list[str]:
        return sorted({host.settings.availability_zone for host in self.hosts.values()})

    def hypervisor(self, host: str | None) -> Hypervisor:
        assert host, "the server must have been placed"
        return self.hosts[host].usable()

    def node_of(self, guest: Guest) -> str:
        return self.hosts[guest.host].node
