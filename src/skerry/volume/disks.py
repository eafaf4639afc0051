"""Finds the disk of a volume, a snapshot or a replica, and the driver that holds it."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from skerry.cluster.cluster import Cluster
from skerry.cluster.file_transfer import transferred
from skerry.core.database import Transaction
from skerry.core.errors import DriverError
from skerry.host.luks import Key
from skerry.storage.pools import StorageBackend, pool_name
from skerry.volume.drivers.protocol import Disk, DiskKind, VolumeDriver
from skerry.volume.service import VolumeService
from skerry.volume.tables import SNAPSHOTS, VOLUMES, Attachment, Replica, Snapshot, Volume

_KINDS: dict[type, DiskKind] = {Volume: "volume", Snapshot: "snapshot", Replica: "replica"}


class DiskLocation(NamedTuple):
    """A disk and its back end, which may be on another node."""

    cluster: Cluster
    backend: StorageBackend[VolumeDriver]
    disk: Disk

    @property
    def driver(self) -> VolumeDriver:
        return self.backend.usable()

    def with_key(self, key: Key | None) -> "DiskLocation":
        return self._replace(disk=self.disk._replace(key=key))

    def file_on(self, node: str, owner_id: str) -> AbstractContextManager[Path]:
        """Yield a path at which a node can read this disk, copying the file there if need be."""
        holder = node if self.backend.is_local_to(node) else self.backend.node
        return transferred(self.cluster, owner_id, self.driver.local_path(self.disk), holder, node)

    def copy_from(self, source: "DiskLocation") -> None:
        """Create this disk as a copy of another, in the quickest way that the two allow."""
        if source.backend.name != self.backend.name:
            with source.file_on(self.backend.node, self.disk.id) as path:
                self.driver.copy_in(self.disk, path, source.disk.key)
        elif source.disk.kind == "snapshot":
            self.driver.create_from_snapshot(self.disk, source.disk)
        else:
            self.driver.clone(self.disk, source.disk)

    def is_same_file(self, other: "DiskLocation") -> bool:
        """Detect two pools that are one directory, through a symbolic link or a second mount."""
        if self.backend.node != other.backend.node:
            return False
        try:
            return self.driver.local_path(self.disk).samefile(other.driver.local_path(other.disk))
        except (DriverError, FileNotFoundError):  # One of them does not exist.
            return False

    def delete(self) -> None:
        self.driver.delete(self.disk)


def disk_of(record: Volume | Snapshot | Replica) -> Disk:
    assert record.pool, "only a record that is in a pool has a disk"
    key = record.encryption_key if isinstance(record, Volume) else None
    return Disk(pool_name(record.pool), record.id, _KINDS[type(record)], key)


def locate_disk(service: VolumeService, record: Volume | Snapshot | Replica) -> DiskLocation:
    return DiskLocation(service.cluster, service.pools.backend(record.pool or ""), disk_of(record))


def locate_data(
    service: VolumeService, tx: Transaction, record: Volume | Snapshot | Replica
) -> DiskLocation:
    """Locate a disk whose data is to be read or written, which takes its volume's key."""
    volume = record if isinstance(record, Volume) else VOLUMES.get(tx, record.volume_id)
    return locate_disk(service, record).with_key(volume.encryption_key)


def locate_other_disk(service: VolumeService, volume: Volume) -> DiskLocation:
    """Locate the second disk that a volume has while a retype or a migration copies it."""
    assert volume.other_pool
    return locate_disk_in(service, volume.other_pool, volume.id).with_key(volume.other_key)


def delete_other_disks(service: VolumeService, volume: Volume) -> None:
    """Delete that second disk, and the copies of its snapshots that a migration has beside it."""
    assert volume.other_pool
    locate_other_disk(service, volume).delete()
    with service.db.read() as tx:
        snapshots = SNAPSHOTS.all(tx, SNAPSHOTS.c.pool != volume.other_pool, volume_id=volume.id)
    for snapshot in snapshots:
        locate_disk_in(service, volume.other_pool, snapshot.id, "snapshot").delete()


def locate_staging_disk(service: VolumeService, volume: Volume, key: Key | None) -> DiskLocation:
    """Locate the disk beside a volume's, where data waits until the driver's `move_in`."""
    assert volume.pool
    return locate_disk_in(service, volume.pool, volume.id, "snapshot").with_key(key)


def locate_disk_in(
    service: VolumeService, pool: str, disk_id: str, kind: DiskKind = "volume"
) -> DiskLocation:
    """Locate a disk in a given pool, which need not be the one that its row names."""
    disk = Disk(pool_name(pool), disk_id, kind)
    return DiskLocation(service.cluster, service.pools.backend(pool), disk)


def locate_volume_of(
    service: VolumeService, tx: Transaction, record: Attachment | Snapshot
) -> DiskLocation:
    return locate_disk(service, VOLUMES.get(tx, record.volume_id))
