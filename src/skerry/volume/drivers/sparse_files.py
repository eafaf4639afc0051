"""Volumes as sparse raw files, in a directory for each pool."""

from collections.abc import Iterator
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.host import disk_images
from skerry.host.disk_images import DiskImage
from skerry.host.machine import DiskSpace, disk_space
from skerry.host.requirements import QEMU_IMG
from skerry.volume.drivers.protocol import CAPABILITIES, disk_in


class SparseFiles:
    requirements = (QEMU_IMG,)
    capabilities = CAPABILITIES

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def create(self, pool: str, volume_id: str, size_gib: int, image: DiskImage | None) -> None:
        if not (path := self._path(pool, volume_id)).exists():
            disk_images.make_raw(path, size_gib, image)

    def delete(self, pool: str, volume_id: str) -> None:
        files.remove(self._path(pool, volume_id))

    def local_path(self, pool: str, volume_id: str) -> Path:
        if not (path := self._path(pool, volume_id)).exists():
            raise DriverError(f"The disk of volume {volume_id} is missing.")
        return path

    def space(self, pool: str) -> DiskSpace:
        return disk_space(self._directory / pool)

    def inventory(self) -> Iterator[Item]:
        for pool in files.children(self._directory):
            for path in files.children(pool):
                whole = path.suffix == ".raw"
                yield Item(files.id_of(path), ("" if whole else "partial ") + disk_in(pool.name))

    def _path(self, pool: str, volume_id: str) -> Path:
        return self._directory / pool / f"{volume_id}.raw"
