"""Builds each volume back end, with its driver, from its settings."""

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
from skerry.volume.drivers.sparse_files.driver import SparseFiles
from skerry.volume.settings import VolumeBackendSettings, VolumeSettings

_PROTOCOL_NAMES = {"iscsi": "iSCSI", "nbd": "NBD"}


def make(
    settings: VolumeSettings, node: str, machine: Machine, faults: Faults | None
) -> Iterator[StorageBackend[VolumeDriver]]:
    """Yield this node's enabled back ends. They are simulated if `faults` is given."""
    enabled = {name: each for name, each in settings.backends.items() if each.enabled}
    for name, backend in enabled.items():
        directory = Path(backend.directory) if backend.directory else None
        driver: VolumeDriver
        if faults:
            if not (directory and backend.shared):
                directory = machine.state_dir / "volumes" / name
            driver = SimulatedVolumes(directory, name, faults, shared=backend.shared)
        else:
            driver = SparseFiles(machine, name, directory, shared=backend.shared)
        target = _replication_target(backend, node, enabled)
        capabilities = {
            **driver.capabilities,
            "storage_protocol": _PROTOCOL_NAMES[backend.target_protocol],
            "replication_enabled": target is not None,
        }
        yield StorageBackend(
            "volume back end",
            backend.name_on(node, name),
            driver,
            blockers(driver.requirements),
            structs.replace(backend, replication_target=target),
            capabilities,
            node=node,
        )


def remarks(backend: StorageBackend[VolumeDriver]) -> Iterator[str]:
    """Tell an operator what a working back end will be slow at, or unable to do."""
    yield backend.driver.describe()
    protocol = cast("VolumeBackendSettings", backend.settings).target_protocol
    for each in blockers(backend.driver.connection_requirements(protocol)):
        yield f"It cannot serve {_PROTOCOL_NAMES[protocol]}, because {each.problem}: {each.remedy}."


def _replication_target(
    backend: VolumeBackendSettings, node: str, enabled: Mapping[str, VolumeBackendSettings]
) -> str | None:
    """Return the target pool's cluster-wide name, or None if its back end is not enabled."""
    target_node, names_node, pool = (backend.replication_target or "").rpartition("@")
    if names_node:
        return qualified(target_node, pool)
    target = enabled.get(backend_name(pool))
    return target.name_on(node, pool) if target else None
