"""Simulated drivers that also keep each disk's data, and move it as the real drivers do."""

import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

from skerry.compute.drivers.simulated import SimulatedHypervisor
from skerry.core.errors import DriverError
from skerry.core.locks import KeyedLock
from skerry.host.disk_images import DiskImage
from skerry.share.drivers.simulated import SimulatedShares
from skerry.volume.drivers.simulated import SimulatedVolumes
from tests.model.things import BLANK, SIZE

TORN = b"torn".ljust(SIZE)


class Memory:
    """Data by path. A write changes a value in place, and a new file is a new value."""

    def __init__(self, faults):
        self.faults = faults
        self.connections = KeyedLock()
        self._values = {}

    def read(self, path):
        return bytes(self._open(path))

    def write(self, path, value):
        self._open(path)[:] = value

    def put(self, path, value):
        self._values[_key(path)] = bytearray(value)

    def remove(self, path):
        return self._values.pop(_key(path), None)

    def copy(self, path):
        """Read as a file system without reflinks does: a write meanwhile tears the copy."""
        first = bytes(opened := self._open(path))
        self.faults.delay(probability=0.7, longest=0.15)
        return first if opened == first else TORN

    def _open(self, path):
        if not path.is_relative_to("/simulated"):
            with path.open("rb") as file:
                return file.read(SIZE)
        if (value := self._values.get(_key(path))) is None:
            raise DriverError(f"There is no data at {path}.")
        return value


def _key(path):
    return path.parent if path.name.isdigit() else path  # A volume's path ends in its size.


def _save(value, path):
    with path.open("wb") as file:
        file.write(value)
        file.truncate(2**16)


class _Remembering:
    memory: Memory

    def apply_fault(self, method):
        self.memory.faults.apply_fault()


class Volumes(_Remembering, SimulatedVolumes):
    def local_path(self, disk):
        return self._place(disk) / super().local_path(disk).name

    def create(self, disk, size_gib):
        super().create(disk, size_gib)
        self.memory.put(self._place(disk), BLANK)

    def clone(self, disk, source):
        self.copy_in(disk, self.local_path(source))

    create_from_snapshot = create_snapshot = revert = clone

    def copy_in(self, disk, source, source_key=None):
        value = self.memory.copy(source)
        super().copy_in(disk, source, source_key)
        self.memory.put(self._place(disk), value)

    def write_image(self, disk, image):
        super().write_image(disk, image)
        self.memory.write(self._place(disk), self.memory.read(image.path))

    def read_image(self, disk, image):
        super().read_image(disk, image)
        self.link_as_image(disk, image.path)

    def link_as_image(self, disk, link):
        _save(self.memory.copy(self.local_path(disk)), link)

    def delete(self, disk):
        super().delete(disk)
        self.memory.remove(self._place(disk))

    def manage(self, disk, name):
        super().manage(disk, name)
        self._move(self._place(disk).with_name("unmanaged") / name, self._place(disk))

    def unmanage(self, disk, name):
        super().unmanage(disk, name)
        self._move(self._place(disk), self._place(disk).with_name("unmanaged") / name)

    def pause_connection(self, connection_id):
        return self.memory.connections.hold(connection_id)

    def _move(self, source, target):
        if (value := self.memory.remove(source)) is not None:
            self.memory.put(target, value)

    def _place(self, disk):
        return Path("/simulated", self.backend, disk.pool, f"{disk.id}.{disk.kind}")


class Hypervisor(_Remembering, SimulatedHypervisor):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self._booted_with = {}

    def prepare(self, guest_id, drive, disks, *more):
        content = disks["root"].content if "root" in disks else None
        value = self.memory.copy(content.path) if isinstance(content, DiskImage) else BLANK
        super().prepare(guest_id, drive, disks, *more)
        self.memory.put(self.path(guest_id, "root"), value)

    def start(self, guest_id, hardware):
        self._booted_with[guest_id] = {disk.slot: disk.path for disk in hardware.disks}
        super().start(guest_id, hardware)

    def export(self, disk, target):
        self.apply_fault("export")
        _save(self.memory.copy(disk), target)
        return "raw"

    def export_live(self, guest_id, slot, target, freeze):
        return self.export(self._booted_with[guest_id][slot], target)

    def destroy(self, guest_id):
        super().destroy(guest_id)
        self.memory.remove(self.path(guest_id, "root"))


class Shares(_Remembering, SimulatedShares):
    def create_share(self, share, source, server):
        value = self.memory.read(source.path) if source else BLANK
        return self._provide(super().create_share(share, source, server), value)

    def create_snapshot(self, snapshot, server):
        value = self.memory.read(self.directory(snapshot.share, server))
        return self._provide(super().create_snapshot(snapshot, server), value)

    def receive_snapshot(self, snapshot, source, server):
        value = self.memory.read(source.path)
        return self._provide(super().receive_snapshot(snapshot, source, server), value)

    def revert(self, snapshot, server):
        super().revert(snapshot, server)
        self._take(snapshot.share, self.snapshot_source(snapshot, server), server)

    def fill(self, share, source, server):
        super().fill(share, source, server)
        self.memory.put(self.directory(share, server), self.memory.copy(source.path))

    def checkpoint(self, share, link, known, server):
        source = super().checkpoint(share, link, known, server)
        path = Path("/simulated", f"checkpoint-{uuid.uuid4()}")
        self.memory.put(path, self.memory.read(self.directory(share, server)))
        return source._replace(path=path)

    def receive(self, share, link, source, server):
        super().receive(share, link, source, server)
        self.memory.put(_received(share), self.memory.remove(source.path))

    def show(self, share, link, server):
        if not self._is_secondary(share, server):
            raise DriverError("The replica may hold writes that have not been sent.")
        self._take(share, _received(share), server)
        return super().show(share, link, server)

    def promote(self, share, link, server):
        if self._is_secondary(share, server):
            self._take(share, _received(share), server)
        return super().promote(share, link, server)

    def _remove(self, owner_id, server):
        with self._ledger.hold_if_present(server) as record:
            entry = record and record.find(owner_id)
        super()._remove(owner_id, server)
        if entry:
            self.memory.remove(Path("/simulated", entry.subvolume.path))

    def _is_secondary(self, share, server):
        with self._ledger.hold(server) as record:
            return record.get(share.id).exported_checkpoint is not None

    def _take(self, share, path, server):
        self.memory.put(self.directory(share, server), self.memory.read(path))

    def _provide(self, served, value):
        """What exists is left as it is."""
        with suppress(DriverError):
            value = self.memory.read(Path("/simulated", served.location))
        self.memory.put(Path("/simulated", served.location), value)
        return served


def _received(share):
    return Path("/simulated", share.id, "received")


@contextmanager
def installed(memory):
    """Give these drivers to the simulated clouds that start within the block."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(_Remembering, "memory", memory, create=True))
        for name, driver in {
            "skerry.volume.backends.SimulatedVolumes": Volumes,
            "skerry.share.backends.SimulatedShares": Shares,
            "skerry.node.backends.SimulatedHypervisor": Hypervisor,
        }.items():
            stack.enter_context(mock.patch(name, driver))
        yield
