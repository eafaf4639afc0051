"""A driver that keeps only each disk's size and no data, and whose calls can be made to fail."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from zipfile import ZipFile

from msgspec import structs

from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.faults import Faults, SimulatedDriver, faultable
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.host.disk_images import DiskImage
from skerry.host.fencing import Fence
from skerry.host.luks import Key
from skerry.host.machine import DiskSpace
from skerry.storage.driver import SIMULATED_SPACE
from skerry.volume.drivers.protocol import CAPABILITIES, CONNECTION, Connection, Disk

# A simulated disk has no content, and a simulated cloud may have no qemu-img. So this holds what
# `qemu-img create` makes for 1 MiB, under the name of each format.
_BLANK_IMAGES = Path(__file__).with_name("blank_images.zip")


class SimulatedVolumes(SimulatedDriver):
    capabilities = CAPABILITIES

    def __init__(
        self, directory: Path, backend: str, faults: Faults, *, shared: bool = False
    ) -> None:
        super().__init__("volume", backend, faults)
        self._fence = Fence(directory if shared else None)
        self._disks = JsonStore(directory / "disks", tuple[Disk, int])
        # An unmanaged disk has its name in place of an id.
        self._unmanaged = JsonStore(directory / "unmanaged", tuple[Disk, int])
        self._connections = JsonStore(directory / "connections", Disk)
        self._backup_files = directory / "backup-files"

    def fence(self, number: int) -> None:
        self._fence.raise_to(number)

    def apply_fault(self, method: str) -> None:
        super().apply_fault(method)
        self._fence.check()

    def describe(self) -> str:
        return "It is simulated, and keeps no data."

    def start(self) -> None:
        """Do nothing, since there is nothing to mount."""

    def stop(self) -> None:
        for connection_id, _ in self._connections.items():
            self._connections.discard(connection_id)

    @faultable
    def create(self, disk: Disk, size_gib: int) -> None:
        self._put(disk, size_gib)

    @faultable
    def create_from_snapshot(self, disk: Disk, snapshot: Disk) -> None:
        self._put(disk, self._size(snapshot))

    @faultable
    def clone(self, disk: Disk, source: Disk) -> None:
        self._put(disk, self._size(source))

    @faultable
    def copy_in(self, disk: Disk, source: Path, source_key: Key | None = None) -> None:
        self._put(disk, int(source.name))

    @faultable
    def move_in(self, disk: Disk, source: Disk, size_gib: int, *, thick: bool) -> None:
        moved = source if self._disks.get(_key(source)) else disk
        self._put(disk, max(size_gib, self._size(moved)))
        self._discard(source)

    def clone_image(self, disk: Disk, image: DiskImage) -> bool:
        return False

    @faultable
    def write_image(self, disk: Disk, image: DiskImage) -> None:
        self._size(disk)

    @faultable
    def read_image(self, disk: Disk, image: DiskImage) -> None:
        self._write_blank(disk, image)

    def link_as_image(self, disk: Disk, link: Path) -> None:
        self._write_blank(disk, DiskImage(link, "raw"))

    @faultable
    def extend(self, disk: Disk, size_gib: int, *, thick: bool) -> None:
        if size_gib > self._size(disk):
            self._put(disk, size_gib)

    @faultable
    def create_snapshot(self, snapshot: Disk, source: Disk) -> None:
        self._put(snapshot, self._size(source))

    @faultable
    def revert(self, disk: Disk, snapshot: Disk) -> None:
        self._put(disk, self._size(snapshot))

    @faultable
    def delete(self, disk: Disk) -> None:
        self._discard(disk)

    def local_path(self, disk: Disk) -> Path:
        return Path("/simulated", _key(disk), str(self._size(disk)))

    def backup_file(self, disk: Disk, room: int = 0) -> Path:
        """Return an empty file, since the repository may be a real one."""
        self._size(disk)
        files.write(path := self._backup_files / disk.id, b"")
        return path

    def manageable(self, pool: str) -> dict[str, int]:
        return {disk.id: size for _, (disk, size) in self._unmanaged.items() if disk.pool == pool}

    def unmanaged_format(self, pool: str, name: str) -> str:
        return "raw"

    @faultable
    def manage(self, disk: Disk, name: str) -> None:
        if found := self._unmanaged.get(key := _key(Disk(disk.pool, name))):
            self._put(disk, found[1])
            self._unmanaged.discard(key)
        elif not self._disks.get(_key(disk)):
            raise DriverError(f"The unmanaged disk {name} is no longer there.")

    @faultable
    def unmanage(self, disk: Disk, name: str) -> None:
        if found := self._disks.get(_key(disk)):
            unmanaged = Disk(disk.pool, name)
            self._unmanaged.put(_key(unmanaged), (unmanaged, found[1]))
            self._disks.discard(_key(disk))

    def connection_requirements(self, protocol: str) -> tuple[()]:
        return ()

    def is_port_free(self, address: str, port: int) -> bool:
        return True

    def open_connection(self, disk: Disk, connection: Connection) -> None:
        if not self._connections.get(connection.id):
            self.connect(disk, connection.id)

    @faultable
    def connect(self, disk: Disk, connection_id: str) -> None:
        self._size(disk)
        self._connections.put(connection_id, _without_passphrase(disk))

    @faultable
    def close_connection(self, connection_id: str) -> None:
        self._connections.discard(connection_id)

    def connections(self) -> list[str]:
        return [connection_id for connection_id, _ in self._connections.items()]

    def pause_connection(self, connection_id: str) -> AbstractContextManager[None]:
        return nullcontext()

    def space(self, pool: str) -> DiskSpace:
        return SIMULATED_SPACE

    def inventory(self) -> Iterator[Item]:
        for _, (disk, _) in self._disks.items():
            yield Item(disk.id, disk.inventory_kind)
        for _, (disk, _) in self._unmanaged.items():
            yield Item(disk.id, f"disk in {disk.pool}", foreign=True)
        for connection_id, _ in self._connections.items():
            yield Item(connection_id, CONNECTION)

    def _put(self, disk: Disk, size_gib: int) -> None:
        self._disks.put(_key(disk), (_without_passphrase(disk), size_gib))

    def _discard(self, disk: Disk) -> None:
        files.remove(self._backup_files / disk.id)
        self._disks.discard(_key(disk))

    def _write_blank(self, disk: Disk, image: DiskImage) -> None:
        self._size(disk)
        with ZipFile(_BLANK_IMAGES) as blanks:
            files.write(image.path, blanks.read(image.format))

    def _size(self, disk: Disk) -> int:
        if (found := self._disks.get(_key(disk))) is None:
            raise disk.missing_error()
        return found[1]


def _key(disk: Disk) -> str:
    return "+".join([disk.pool, disk.id, *disk.suffixes])


def _without_passphrase(disk: Disk) -> Disk:
    return disk._replace(key=disk.key and structs.replace(disk.key, passphrase=""))
