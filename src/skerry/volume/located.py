"""From rows to a driver and the plain values that it takes."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from skerry.cluster.cluster import Cluster
from skerry.cluster.courier import carried
from skerry.core.database import Transaction
from skerry.storage.pools import StorageBackend, pool_name
from skerry.volume.drivers.protocol import Connection, Disk, Kind, VolumeDriver
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment, Replica, Snapshot, Volume

_KINDS: dict[type, Kind] = {Volume: "volume", Snapshot: "snapshot", Replica: "replica"}


class Located(NamedTuple):
    cluster: Cluster
    backend: StorageBackend[VolumeDriver]
    disk: Disk

    @property
    def driver(self) -> VolumeDriver:
        return self.backend.usable()

    def file_on(self, node: str, owner_id: str) -> AbstractContextManager[Path]:
        """Yield where a node can read this disk."""
        holder = node if node in self.backend.reached_from else self.backend.node
        return carried(self.cluster, owner_id, self.driver.local_path(self.disk), holder, node)

    def copy_from(self, source: "Located") -> None:
        """Make this disk in the quickest way that its source allows."""
        if source.backend.name != self.backend.name:
            with source.file_on(self.backend.node, self.disk.id) as path:
                self.driver.copy_in(self.disk, path)
        elif source.disk.kind == "snapshot":
            self.driver.create_from_snapshot(self.disk, source.disk)
        else:
            self.driver.clone(self.disk, source.disk)

    def delete(self) -> None:
        self.driver.delete(self.disk)


def disk_of(record: Volume | Snapshot | Replica) -> Disk:
    assert record.pool, "only what has been placed has a disk"
    return Disk(pool_name(record.pool), record.id, _KINDS[type(record)])


def locate(service: VolumeService, record: Volume | Snapshot | Replica) -> Located:
    return Located(service.cluster, service.pools.backend(record.pool or ""), disk_of(record))


def in_pool(service: VolumeService, pool: str, owner_id: str, kind: Kind = "volume") -> Located:
    disk = Disk(pool_name(pool), owner_id, kind)
    return Located(service.cluster, service.pools.backend(pool), disk)


def volume_of(service: VolumeService, tx: Transaction, part: Attachment | Snapshot) -> Located:
    return locate(service, VOLUMES.get(tx, part.volume_id))


def connection_of(attachment: Attachment) -> Connection:
    return Connection(**attachment.connection)


@contextmanager
def held_still(service: VolumeService, volume_ids: Iterable[str]) -> Iterator[None]:
    """Keep all that use these volumes from writing, so that copies are of one instant."""
    with service.db.read() as tx:
        users = ATTACHMENTS.all(tx, ATTACHMENTS.c.volume_id.in_(list(volume_ids)))
        outside = {each.id: volume_of(service, tx, each).driver for each in users if each.port}
    servers = {each.server_id for each in users if each.server_id and not each.external}
    with ExitStack() as stack:  # In one order, as holding may take a lock.
        for server_id in sorted(servers):
            for consumer in service.consumers:
                stack.enter_context(consumer.holding_still(server_id))
        for connection_id in sorted(outside):
            stack.enter_context(outside[connection_id].holding_still(connection_id))
        yield


@contextmanager
def still_copy(service: VolumeService, volume: Volume, owner_id: str) -> Iterator[Located]:
    """Yield a passing snapshot, for a long read that must not keep the volume's users waiting."""
    at = locate(service, volume)
    copy = at._replace(disk=Disk(at.disk.pool, owner_id, "snapshot"))
    try:
        with held_still(service, [volume.id]):
            at.driver.create_snapshot(copy.disk, at.disk)
        yield copy
    finally:
        copy.delete()


def discard_still_copy(service: VolumeService, volume: Volume, owner_id: str) -> None:
    """Remove a passing snapshot that outlasted its block, wherever the volume then was."""
    for pool in filter(None, (volume.pool, volume.other_pool)):
        in_pool(service, pool, owner_id, "snapshot").delete()
