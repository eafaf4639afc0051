"""From a back end's settings to its driver."""

from collections.abc import Iterator
from pathlib import Path

from skerry.core.faults import Faults
from skerry.host.machine import Machine
from skerry.host.requirements import gaps
from skerry.storage.pools import StorageBackend, backend_name
from skerry.volume.drivers.protocol import VolumeDriver
from skerry.volume.drivers.simulated import SimulatedVolumes
from skerry.volume.drivers.sparse_files import SparseFiles
from skerry.volume.settings import VolumeSettings

_PROTOCOLS = {"iscsi": "iSCSI", "nbd": "NBD"}


def make(
    settings: VolumeSettings, machine: Machine, faults: Faults | None
) -> Iterator[StorageBackend[VolumeDriver]]:
    """Given `faults`, the back ends are simulated."""
    enabled = {name: each for name, each in settings.backends.items() if each.enabled}
    for name, own in enabled.items():
        driver: VolumeDriver = (
            SimulatedVolumes(machine.state_dir / "volumes" / name, name, faults)
            if faults
            else SparseFiles(machine, name, Path(own.directory) if own.directory else None)
        )
        capabilities = {
            **driver.capabilities,
            "storage_protocol": _PROTOCOLS[own.target_protocol],
            "replication_enabled": backend_name(own.replication_target or "") in enabled,
        }
        lacking = gaps(driver.requirements)
        yield StorageBackend("volume back end", name, driver, lacking, own, capabilities)


def remarks(backend: StorageBackend[VolumeDriver], settings: VolumeSettings) -> Iterator[str]:
    """Tell an operator what a back end that can run will be slow at, or unable to do."""
    yield backend.driver.describe()
    protocol = settings.backends[backend.name].target_protocol
    for gap in gaps(backend.driver.connection_requirements(protocol)):
        yield f"It cannot serve {_PROTOCOLS[protocol]}, because {gap.problem}: {gap.remedy}."
