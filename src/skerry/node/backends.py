"""Building this node's back ends from its settings, with real or simulated drivers."""

import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from skerry.backup.repositories.protocol import Repository
from skerry.backup.repositories.restic import Restic
from skerry.backup.repositories.simulated import SimulatedRepository
from skerry.cluster.stats_poller import StatsPoller
from skerry.compute.backends import Host
from skerry.compute.drivers.libvirt.driver import Libvirt
from skerry.compute.drivers.protocol import Hypervisor
from skerry.compute.drivers.qemu.driver import Qemu
from skerry.compute.drivers.simulated import SimulatedHypervisor
from skerry.core.backend import Backend, qualified
from skerry.core.errors import Unavailable
from skerry.core.faults import Faults
from skerry.host.machine import Machine
from skerry.host.requirements import blockers
from skerry.network.drivers.linux_bridge.driver import LinuxBridges
from skerry.network.drivers.linux_bridge.vxlan import Overlay
from skerry.network.drivers.protocol import NetworkDriver
from skerry.network.drivers.simulated import SimulatedNetwork
from skerry.node.settings import Settings
from skerry.share import backends as share_backends
from skerry.share.drivers.protocol import ShareDriver
from skerry.storage.pools import StorageBackend
from skerry.volume import backends as volume_backends
from skerry.volume.drivers.nbd_clients import FuseNbdClients, NbdClients, SimulatedNbdClients
from skerry.volume.drivers.protocol import VolumeDriver

_HYPERVISORS: dict[str, type[Qemu | Libvirt]] = {"qemu": Qemu, "libvirt": Libvirt}


class Backends:
    """This node's back ends. Making them starts nothing and writes nothing."""

    def __init__(self, state_dir: Path, settings: Settings, overlay: Overlay | None = None) -> None:
        if not settings.simulate and platform.system() != "Linux":
            raise Unavailable("The real drivers need Linux. On this system, pass --simulate.")
        self._machine = Machine(state_dir)
        self._overlay = overlay
        self._settings = settings
        self.faults = Faults()
        self.repository = self._repository()
        self.network = self._network()
        self.volumes = list(self._volumes())
        self.shares = list(self._shares())
        self.hosts = list(self._hosts())
        self.nbd_clients: NbdClients = (
            SimulatedNbdClients if settings.simulate else FuseNbdClients
        )(self._machine)

    def __iter__(self) -> Iterator[Backend[object]]:
        return iter([self.network, *self.volumes, *self.shares, *self.hosts])

    @property
    def stats_pollers(self) -> list[StatsPoller[Any]]:
        pools = [each.stats for each in (*self.volumes, *self.shares)]
        return [*pools, *(host.stats for host in self.hosts)]

    def _repository(self) -> Repository:
        """A simulated cloud runs restic too, if it is given a repository."""
        settings, state_dir = self._settings.backup, self._machine.state_dir
        if self._settings.simulate and not settings.repository:
            return SimulatedRepository(state_dir / "repository", self.faults)
        return Restic(settings, state_dir)

    def _network(self) -> Backend[NetworkDriver]:
        driver: NetworkDriver = (
            SimulatedNetwork(self._machine.state_dir / "networks", "bridges", self.faults)
            if self._settings.simulate
            else LinuxBridges(self._machine, self._overlay)
        )
        return Backend("network back end", "bridges", driver, blockers(driver.requirements))

    def _volumes(self) -> Iterator[StorageBackend[VolumeDriver]]:
        faults = self.faults if self._settings.simulate else None
        return volume_backends.make(
            self._settings.volume, self._settings.node, self._machine, faults
        )

    def _shares(self) -> Iterator[StorageBackend[ShareDriver]]:
        faults = self.faults if self._settings.simulate else None
        for name, settings in self._settings.share.backends.items():
            if settings.enabled:
                zoned = self._settings.share.with_default_zone(settings)
                yield share_backends.make(
                    name, zoned, self._settings.node, self._machine, faults, self.network.blockers
                )

    def _hosts(self) -> Iterator[Host]:
        compute, node = self._settings.compute, self._settings.node
        for name, settings in compute.hosts.items():
            if settings.enabled:
                directory = self._machine.state_dir / "guests" / name
                driver: Hypervisor = (
                    SimulatedHypervisor(directory, name, self.faults, settings.driver)
                    if self._settings.simulate
                    else _HYPERVISORS[settings.driver](self._machine, name, compute.accelerator)
                )
                known_as, lacking = qualified(node, name), blockers(driver.requirements)
                on_disk = None if self._settings.simulate else directory
                yield Host(
                    "compute host",
                    known_as,
                    driver,
                    lacking,
                    settings,
                    node=node,
                    directory=on_disk,
                )
