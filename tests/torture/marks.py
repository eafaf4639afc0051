"""On real drivers, bytes in a scenario's shares and volumes, which its operation must keep.

Each is marked as soon as it is made, so its snapshots, backups, clones and replicas have the mark.
"""

import random

from skerry.core.errors import DriverError
from skerry.share import tables as share_tables
from skerry.share.driver_values import backend_instance
from skerry.volume import tables as volume_tables
from skerry.volume.disks import locate_disk
from tests.share.factories import SHARES
from tests.support.scenarios import id_in
from tests.volume.disks import MIB, decrypted_io
from tests.volume.factories import VOLUMES

_AT, _SIZE = 2 * MIB, 4096  # In a volume.
# These make a resource from nothing or from an image, so not all of theirs have the mark.
_WITH_NEW_CONTENT = {
    *("volume.create", "volume.reimage", "share.create_server"),
    *("compute.create", "compute.rebuild_on_volume"),
}


class Marks:
    def __init__(self, play):
        self.checked = 0
        self._play, self._node, self._byte = play, play.node, random.randint(1, 255)
        self._mark = bytes([self._byte]) * _SIZE
        self._is_on = not self._node.settings.simulate and play.name not in _WITH_NEW_CONTENT

    def watch(self, user):
        """Mark each share and volume that this client waits for."""
        plainly, marked = user.wait, set()

        def wait(path, *statuses):
            view = plainly(path, *statuses)
            if path.rpartition("/")[0] in (SHARES, VOLUMES) and path not in marked:
                marked.add(path)
                self._write(path)
            return view

        if self._is_on:
            user.wait = wait

    def verify(self):
        with self._node.db.read() as tx:
            own = {"project_id": self._play.project_ids if self._is_on else set()}
            shares = share_tables.SHARES.all(tx, **own)
            volumes = volume_tables.VOLUMES.all(tx, **own)
        self.checked = len(shares) + len(volumes)
        for share in shares:
            if not (file := self._file_in(share.id)).exists() or file.read_bytes() != self._mark:
                yield f"share {share.id} has lost its bytes"
        for volume in volumes:
            if not self._is_in(volume):
                yield f"volume {volume.id} has lost its bytes"

    def _write(self, path):
        if path.startswith(SHARES):
            self._file_in(id_in(path)).write_bytes(self._mark)
            return
        with self._node.db.read() as tx:
            volume = volume_tables.VOLUMES.get(tx, id_in(path))
        if volume.encryption_key:
            self._decrypted(volume, "write")
            return
        with self._file_of(volume).open("r+b") as file:
            file.seek(_AT)
            file.write(self._mark)

    def _is_in(self, volume):
        try:
            if volume.encryption_key:
                return self._decrypted(volume, "read")  # It fails on other bytes.
            with self._file_of(volume).open("rb") as file:
                file.seek(_AT)
                return file.read(_SIZE) == self._mark
        except (DriverError, FileNotFoundError):
            return False

    def _decrypted(self, volume, verb):
        command = f"{verb} -P {self._byte} {_AT} {_SIZE}"
        return decrypted_io(self._file_of(volume), volume.encryption_key, command)

    def _file_of(self, volume):
        at = locate_disk(self._node.volumes, volume)
        return at.driver.local_path(at.disk)

    def _file_in(self, share_id):
        with self._node.db.read() as tx:
            at = backend_instance(self._node.shares, tx, share_tables.SHARES.get(tx, share_id))
        return at.backend.copying().directory(at.share, at.server) / "mark"
