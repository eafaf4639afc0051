"""The compute service object, which holds what requests and operations work with."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from skerry.cluster.cluster import Cluster
from skerry.compute.backends import Host
from skerry.compute.drivers.protocol import Hypervisor
from skerry.compute.quotas.enforce import ComputeQuotas
from skerry.compute.settings import ComputeSettings
from skerry.compute.shutdown_signals import SignalCounter
from skerry.compute.tables import AGGREGATES, Guest, Server
from skerry.core.backend import Registry
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.operations import Job, Operation
from skerry.core.service import Service
from skerry.image.service import ImageService
from skerry.network.service import NetworkService
from skerry.share.service import ShareService
from skerry.storage.disks import SharedDisks
from skerry.volume.service import VolumeService


@dataclass(frozen=True)
class ComputeService(Service):
    cluster: Cluster
    settings: ComputeSettings
    quota: ComputeQuotas
    hosts: Registry[Host]
    images: ImageService
    network: NetworkService
    volumes: VolumeService
    shares: ShareService
    shutdown_signals: SignalCounter = field(default_factory=SignalCounter)
    disks: SharedDisks = field(default_factory=SharedDisks)

    def zones_by_host(self, tx: Transaction) -> dict[str, str]:
        """Return each host's zone: that of an aggregate which has it, or else its setting."""
        zones = {name: host.settings.availability_zone for name, host in self.hosts.items()}
        for aggregate in AGGREGATES.all(tx):
            if aggregate.zone:
                zones |= {name: aggregate.zone for name in aggregate.hosts if name in zones}
        return zones

    def zone_of(self, tx: Transaction, host: str) -> str:
        """The host may be one whose node has been removed."""
        return self.zones_by_host(tx).get(host) or self.hosts[host].settings.availability_zone

    def hypervisor(self, host: str | None) -> Hypervisor:
        """Return a host's driver, or raise if the host is down or cannot run."""
        assert host, "the server must have been placed"
        return self.hosts[host].usable()

    def veto_all_except(self, hosts: Sequence[str], reason: str) -> dict[str, str]:
        """Return the scheduler's vetoes that rule out every other host."""
        return {name: reason for name in self.hosts if name not in hosts}

    def node_of(self, guest: Guest) -> str:
        return self.hosts[guest.host].node


ComputeContext = Context[ComputeService]

ServerOperation = Operation[ComputeService, Server]


ServerJob = Job[ComputeService, Server]


def network_context(ctx: ComputeContext) -> Context[NetworkService]:
    return ctx.on(ctx.service.network)
