"""Volumes as sparse files, raw or LUKS, in a directory for each pool."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError, Invalid, Refusal
from skerry.core.fields import GIB, whole_gib
from skerry.core.inventory import Item
from skerry.host import disk_images, luks, reflinks
from skerry.host.disk_images import DiskImage
from skerry.host.fencing import Fence
from skerry.host.luks import Key
from skerry.host.machine import DiskSpace, Machine
from skerry.host.requirements import QEMU_IMG, Requirement
from skerry.volume.drivers import targets
from skerry.volume.drivers.protocol import CAPABILITIES, Connection, Disk
from skerry.volume.drivers.sparse_files.filesystem import PoolFilesystem

_UNMANAGED = "unmanaged"  # A subdirectory of each pool. Only the files in it can be managed.


class SparseFiles:
    capabilities = CAPABILITIES

    def __init__(
        self, machine: Machine, backend: str, directory: Path | None, *, shared: bool = False
    ) -> None:
        self._machine = machine
        self._fence = Fence(directory if shared else None)
        state_dir = machine.state_dir / "volumes" / backend
        self._filesystem = PoolFilesystem(state_dir, directory)
        self.requirements = (QEMU_IMG, *self._filesystem.requirements)
        daemons = machine.daemons("targets", backend)
        self._targets = targets.Targets(state_dir / "connections", daemons, machine)

    def fence(self, number: int) -> None:
        self._fence.raise_to(number)

    def describe(self) -> str:
        return self._filesystem.describe()

    def start(self) -> None:
        self._targets.resume_all()
        self._filesystem.start()

    def stop(self) -> None:
        self._targets.close_all()
        self._filesystem.stop()

    def create(self, disk: Disk, size_gib: int) -> None:
        if disk.key is None:
            disk_images.make_raw(self._path(disk), size_gib, None)
            return
        with self._building(disk) as partial:
            luks.create(partial, size_gib * GIB, disk.key)

    def create_from_snapshot(self, disk: Disk, snapshot: Disk) -> None:
        self.clone(disk, snapshot)

    def clone(self, disk: Disk, source: Disk) -> None:
        self.copy_in(disk, self.local_path(source), source.key)

    def copy_in(self, disk: Disk, source: Path, source_key: Key | None = None) -> None:
        with self._building(disk) as partial:
            self._copy(source, source_key, partial, disk)

    def move_in(self, disk: Disk, source: Disk, size_gib: int, *, thick: bool) -> None:
        if not (path := self._path(source)).exists():  # An earlier call has moved it.
            self.local_path(disk)
        elif _passphrase(source.key) == _passphrase(disk.key):
            self._grow(path, disk, size_gib, thick=thick)
            files.publish(path, self._path(disk))
        else:
            with self._building(disk) as partial:
                self._copy(path, source.key, partial, disk)
                self._grow(partial, disk, size_gib, thick=thick)
            self.delete(source)

    def clone_image(self, disk: Disk, image: DiskImage) -> bool:
        if disk.key or disk_images.FORMATS[image.format] != "raw":
            return False
        with suppress(_CannotReflink), self._building(disk) as partial:
            if not reflinks.share(image.path, partial):
                raise _CannotReflink
            return True
        return False

    def write_image(self, disk: Disk, image: DiskImage) -> None:
        attached = self.local_path(disk)
        needed = attached.stat().st_size if disk.key else disk_images.data_size(image)
        self._filesystem.require_space(disk.pool, needed)
        disk_images.write_into(attached, image, disk.key)

    def read_image(self, disk: Disk, image: DiskImage) -> None:
        disk_images.save_as(self.local_path(disk), image)

    def link_as_image(self, disk: Disk, link: Path) -> None:
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(os.path.relpath(self.local_path(disk), link.parent))

    def extend(self, disk: Disk, size_gib: int, *, thick: bool) -> None:
        self._grow(self.local_path(disk), disk, size_gib, thick=thick)

    def create_snapshot(self, snapshot: Disk, source: Disk) -> None:
        self.clone(snapshot._replace(key=source.key), source)

    def revert(self, disk: Disk, snapshot: Disk) -> None:
        self.clone(disk, snapshot._replace(key=disk.key))

    def delete(self, disk: Disk) -> None:
        files.remove(self._path(disk))
        self._filesystem.reclaim_space()

    def local_path(self, disk: Disk) -> Path:
        if not (path := self._path(disk)).exists():
            raise disk.missing_error()
        return path

    def backup_file(self, disk: Disk, room: int = 0) -> Path:
        self._filesystem.require_space(disk.pool, room)
        return self.local_path(disk)

    def manageable(self, pool: str) -> dict[str, int]:
        found = files.children(self._filesystem.pool(pool) / _UNMANAGED)
        plain = (path for path in found if path.is_file() and not path.is_symlink())
        return {path.name: whole_gib(path.stat().st_size) for path in plain}

    def unmanaged_format(self, pool: str, name: str) -> str:
        try:
            return disk_images.format_of(self._filesystem.pool(pool) / _UNMANAGED / name)
        except OSError as error:
            raise Invalid(f"The unmanaged disk {name} cannot be read: {error.strerror}.") from None

    def manage(self, disk: Disk, name: str) -> None:
        if not (path := self._path(disk)).exists():
            if name not in self.manageable(disk.pool):
                raise DriverError(f"The unmanaged disk {name} is no longer there.")
            files.publish(path.parent / _UNMANAGED / name, path)

    def unmanage(self, disk: Disk, name: str) -> None:
        if (path := self._path(disk)).exists():
            if (unmanaged := path.parent / _UNMANAGED / name).exists():
                raise Refusal(f"There is already an unmanaged disk named {name}.")
            unmanaged.parent.mkdir(exist_ok=True)
            files.publish(path, unmanaged)

    def connection_requirements(self, protocol: str) -> Sequence[Requirement]:
        return targets.REQUIREMENTS[protocol]

    def is_port_free(self, address: str, port: int) -> bool:
        return targets.is_port_free(address, port)

    def open_connection(self, disk: Disk, connection: Connection) -> None:
        self._targets.open(self.local_path(disk), connection, disk.key)

    def close_connection(self, connection_id: str) -> None:
        self._targets.close(connection_id)

    def connections(self) -> list[str]:
        return self._targets.ids()

    def pause_connection(self, connection_id: str) -> AbstractContextManager[None]:
        return self._targets.pause(connection_id)

    def space(self, pool: str) -> DiskSpace:
        found = self._filesystem.space(pool)
        return (
            found._replace(free=0)
            if self._machine.is_on_reserve(self.pool_location(pool))
            else found
        )

    def pool_location(self, pool: str) -> Path:
        return self._filesystem.location(pool)

    def inventory(self) -> Iterator[Item]:
        with self._filesystem.list_pools() as pools:
            found = [item for pool in pools if _is_pool(pool) for item in _items_in(pool)]
        yield from found
        yield from self._targets.inventory()

    def _copy(self, source: Path, old: Key | None, partial: Path, disk: Disk) -> None:
        """Fill a disk that is being built. Its data is rewritten only for another cipher."""
        new = disk.key
        if (old and old.algorithm) != (new and new.algorithm):
            self._filesystem.require_space(disk.pool, source.stat().st_size)
            disk_images.change_encryption(source, old, partial, new)
            return
        if not reflinks.share(source, partial):
            self._filesystem.require_space(disk.pool, reflinks.allocated(source))
            reflinks.copy_sparsely(source, partial)
        if old and new and old.passphrase != new.passphrase:
            luks.change_key(partial, old, new)

    def _grow(self, path: Path, disk: Disk, size_gib: int, *, thick: bool) -> None:
        size = luks.header_size(path, disk.key) + size_gib * GIB
        if (before := path.stat().st_size) >= size and not thick:
            return
        if thick:
            self._filesystem.require_space(disk.pool, size - reflinks.allocated(path))
        with path.open("r+b") as file:
            try:
                if thick:
                    os.posix_fallocate(file.fileno(), 0, size)
                else:
                    file.truncate(size)
            except OSError:
                file.truncate(before)
                raise
            os.fsync(file.fileno())

    @contextmanager
    def _building(self, disk: Disk) -> Iterator[Path]:
        with files.building(self._path(disk)) as partial:
            yield partial
            self._fence.check()  # The node may have lost its lease during a long copy.

    def _path(self, disk: Disk) -> Path:
        self._fence.check()
        return self._filesystem.pool(disk.pool) / ".".join([disk.id, *disk.suffixes])


class _CannotReflink(Exception):
    """Abandons a disk that is being built, when its source cannot be reflinked."""


def _passphrase(key: Key | None) -> str | None:
    return key.passphrase if key else None


def _is_pool(path: Path) -> bool:
    return path.is_dir() and not path.name.startswith(".")  # The fence's name starts with ".".


def _items_in(pool: Path) -> Iterator[Item]:
    for path in files.children(pool):
        if path.name != _UNMANAGED:
            kind = " ".join(reversed(path.name.split(".")[1:])) or "file"  # "partial volume".
            yield Item(files.id_of(path), f"{kind} in {pool.name}")
    for path in files.children(pool / _UNMANAGED):
        yield Item(path.name, f"disk in {pool.name}", foreign=True)
