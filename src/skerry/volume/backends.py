"""From a back end's settings to its driver."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import cast

from msgspec import structs

from skerry.core.backend import qualified
from skerry.core.faults import Faults
from skerry.host.machine import Machine
from skerry.host.requirements import blockers
from skerry.storage.pools import StorageBackend, backend_name
from skerry.volume.drivers.protocol import VolumeDriver
from skerry.volume.drivers.simulated import SimulatedVolumes
from skerry.volume.drivers.sparse_files import SparseFiles
from skerry.volume.settings import VolumeBackendSettings, VolumeSettings

_PROTOCOLS = {"iscsi": "iSCSI", "nbd": "NBD"}


def make(
    settings: VolumeSettings, node: str, machine: Machine, faults: Faults | None
) -> Iterator[StorageBackend[VolumeDriver]]:
    """Given `faults`, the back ends are simulated."""
    enabled = {name: each for name, each in settings.backends.items() if each.enabled}
    for name, own in enabled.items():
        chosen = Path(own.directory) if own.directory else None
        driver: VolumeDriver
        if faults:
            home = chosen if chosen and own.shared else machine.state_dir / "volumes" / name
            driver = SimulatedVolumes(home, name, faults, shared=own.shared)
        else:
            driver = SparseFiles(machine, name, chosen, shared=own.shared)
        target = _replication_target(own, node, enabled)
        capabilities = {
            **driver.capabilities,
            "storage_protocol": _PROTOCOLS[own.target_protocol],
            "replication_enabled": target is not None,
        }
        yield StorageBackend(
            "volume back end",
            own.name_on(node, name),
            driver,
            blockers(driver.requirements),
            structs.replace(own, replication_target=target),
            capabilities,
            node=node,
        )


def remarks(backend: StorageBackend[VolumeDriver]) -> Iterator[str]:
    """Tell an operator what a back end that can run will be slow at, or unable to do."""
    yield backend.driver.describe()
    protocol = cast("VolumeBackendSettings", backend.settings).target_protocol
    for each in blockers(backend.driver.connection_requirements(protocol)):
        yield f"It cannot serve {_PROTOCOLS[protocol]}, because {each.problem}: {each.remedy}."


def _replication_target(
    own: VolumeBackendSettings, node: str, enabled: Mapping[str, VolumeBackendSettings]
) -> str | None:
    """Return the pool as the whole cloud names it, unless its back end is switched off."""
    other, at, pool = (own.replication_target or "").rpartition("@")
    if at:
        return qualified(other, pool)
    backend = enabled.get(backend_name(pool))
    return backend.name_on(node, pool) if backend else None
