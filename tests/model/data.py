"""Reading the data of resources, and writing it when a guest or a client could."""

import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from skerry.compute.drivers.protocol import Power
from skerry.compute.guests.lookup import find_guest
from skerry.compute.tables import MAIN, SERVERS
from skerry.core.errors import SkerryError
from skerry.host import disk_images, programs
from skerry.image.tables import IMAGES
from skerry.share import tables as share_tables
from skerry.share.driver_values import backend_instance, other_backend_instances
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.disks import locate_disk
from skerry.volume.tables import SNAPSHOTS, VOLUMES
from tests.model.things import BLANK, SIZE
from tests.volume.disks import qemu_io

TABLES = {
    "image": IMAGES,
    "volume": VOLUMES,
    "snapshot": SNAPSHOTS,
    "server": SERVERS,
    "share": share_tables.SHARES,
    "share snapshot": share_tables.SNAPSHOTS,
}


class Files:
    """The data of real drivers: the start of a disk, or one file of a share."""

    def __init__(self, scratch):
        self._scratch = scratch

    def read(self, path):
        if path.is_dir():
            return (path / "data").read_bytes() if (path / "data").exists() else BLANK
        with path.open("rb") as file:
            return file.read(SIZE)

    def write(self, path, value):
        with (path / "data").open("wb") if path.is_dir() else path.open("r+b") as file:
            file.write(value)

    def unpack(self, path, disk_format):
        options = ("-f", disk_images.FORMATS[disk_format], "-O", "raw", "bs=512", "count=1")
        programs.run("qemu-img", "dd", *options, f"if={path}", f"of={self._scratch}")
        return self._scratch


class Data:
    def __init__(self, cloud, store):
        self._node, self._store = cloud.node, store

    def row(self, thing):
        with self._node.db.read() as tx:
            return TABLES[thing.kind].find(tx, thing.id)

    def rows(self, table, **where):
        with self._node.db.read() as tx:
            return table.all(tx, **where)

    def read(self, thing):
        """Return a resource's data, or None if it has none."""
        return self.read_at(self.place(thing))

    def read_at(self, path):
        with suppress(SkerryError, FileNotFoundError):
            return path and self._store.read(path)
        return None

    def place(self, thing):
        find = {
            "image": self._of_image,
            "server": self._of_server,
            "share": self._of_share,
            "share snapshot": self._of_share_snapshot,
        }.get(thing.kind, self._of_disk)
        with suppress(SkerryError):
            return (row := self.row(thing)) and find(row)
        return None

    @contextmanager
    def between_steps(self, thing):
        """Yield a resource's row while no step works on it."""
        with self._node.engine.locks.hold(thing.id):
            yield self.row(thing)

    def write_as_guest(self, server, thing, value):
        """Write to a running server's root disk or to one of its volumes, and say if it could."""
        with self.between_steps(server) as row:
            with self._node.db.read() as tx:
                guest = find_guest(tx, server.id, MAIN)
                held = attached_volumes(tx, server.id)
            opened = {volume.id for each, volume in held if each.status == "attached"}
            if not (row and guest) or (thing is not server and thing.id not in opened):
                return False
            # A guest that an operation is bringing up is given up again if the operation fails.
            if row.operation_id and guest.id != row.interrupted_guest_id:
                return False
            running = self._node.compute.hypervisor(guest.host).power(guest.id) is Power.RUNNING
            return running and self._write(thing, value)

    def write_as_client(self, share, value):
        with self.between_steps(share) as row:
            is_served = row and row.status != "creating" and not row.is_frozen
            return bool(is_served) and self._write(share, value)

    def write_as_consumer(self, volume, attachment, value):
        if isinstance(self._store, Files):
            with tempfile.NamedTemporaryFile() as pattern:
                Path(pattern.name).write_bytes(value)
                qemu_io(attachment["connection_info"], f"write -s {pattern.name} 0 512")
            return True
        with self._store.connections.hold(attachment["id"]):
            return self._write(volume, value)

    def _write(self, thing, value):
        with suppress(SkerryError, FileNotFoundError):
            if path := self.place(thing):
                self._store.write(path, value)
                return True
        return False

    def _of_disk(self, row):
        at = row.pool and locate_disk(self._node.volumes, row)
        return at and at.driver.local_path(at.disk)

    def _of_image(self, image):
        if image.size is None or not (path := self._node.images.path(image.id)).exists():
            return None
        return path if image.disk_format == "raw" else self._store.unpack(path, image.disk_format)

    def _of_server(self, server):
        with self._node.db.read() as tx:
            guest = find_guest(tx, server.id, MAIN)
            image = IMAGES.find(tx, server.shelved_image_id or "")
        if guest:
            return self._node.compute.hypervisor(guest.host).files.path(guest.id, "root")
        return image and self._of_image(image)

    def _of_share(self, share):
        with self._node.db.read() as tx:
            at = backend_instance(self._node.shares, tx, share)
        return at.backend.copying().directory(at.share, at.server)

    def _of_share_snapshot(self, snapshot):
        """After a promotion, it may for a while be only on the former active instance."""
        service = self._node.shares
        with self._node.db.read() as tx:
            share = share_tables.SHARES.get(tx, snapshot.share_id)
            others = [at for _, at in other_backend_instances(service, tx, share)]
            instances = [backend_instance(service, tx, share), *others]
        # One whose create was reset has no copy on record, and was never whole.
        at = next((each for each in instances if each.share.id in snapshot.copies), None)
        return at and at.driver.snapshot_source(at.snapshot(snapshot), at.server)
