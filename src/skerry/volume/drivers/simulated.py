from collections.abc import Iterator
from pathlib import Path

from skerry.core.errors import DriverError
from skerry.core.faults import Faults, SimulatedDriver, faultable
from skerry.core.inventory import Item
from skerry.core.shelf import Shelf
from skerry.host.disk_images import DiskImage
from skerry.host.machine import DiskSpace
from skerry.storage.driver import SIMULATED_SPACE
from skerry.volume.drivers.protocol import CAPABILITIES, disk_in


class SimulatedVolumes(SimulatedDriver):
    capabilities = CAPABILITIES

    def __init__(self, directory: Path, backend: str, faults: Faults) -> None:
        super().__init__("volume", backend, faults)
        self._pools_by_volume = Shelf(directory, str)

    @faultable
    def create(self, pool: str, volume_id: str, size_gib: int, image: DiskImage | None) -> None:
        self._pools_by_volume.put(volume_id, pool)

    @faultable
    def delete(self, pool: str, volume_id: str) -> None:
        self._pools_by_volume.discard(volume_id)

    def local_path(self, pool: str, volume_id: str) -> Path:
        if self._pools_by_volume.get(volume_id) != pool:
            raise DriverError(f"The disk of volume {volume_id} is missing.")
        return Path("/simulated", pool, volume_id)

    def space(self, pool: str) -> DiskSpace:
        return SIMULATED_SPACE

    def inventory(self) -> Iterator[Item]:
        for volume_id, pool in self._pools_by_volume.items():
            yield Item(volume_id, disk_in(pool))
