"""From rows to a driver and the plain values that it takes."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from skerry.cluster.cluster import Cluster
from skerry.cluster.file_transfer import transferred
from skerry.core.database import Transaction
from skerry.core.errors import DriverError
from skerry.storage.pools import StorageBackend, pool_name
from skerry.volume.drivers.protocol import Connection, Disk, Kind, VolumeDriver
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    VOLUMES,
    Attachment,
    Replica,
    Snapshot,
    Volume,
    is_being_made,
)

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
        return transferred(self.cluster, owner_id, self.driver.local_path(self.disk), holder, node)

    def copy_from(self, source: "Located") -> None:
        """Make this disk in the quickest way that its source allows."""
        if source.backend.name != self.backend.name:
            with source.file_on(self.backend.node, self.disk.id) as path:
                self.driver.copy_in(self.disk, path)
        elif source.disk.kind == "snapshot":
            self.driver.create_from_snapshot(self.disk, source.disk)
        else:
            self.driver.clone(self.disk, source.disk)

    def is_same_file(self, other: "Located") -> bool:
        """A link or a second mount can make two pools of a node one directory."""
        if self.backend.node != other.backend.node:
            return False
        try:
            return self.driver.local_path(self.disk).samefile(other.driver.local_path(other.disk))
        except (DriverError, FileNotFoundError):  # One of them is not there.
            return False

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
def held_still(
    service: VolumeService, volume_ids: Iterable[str], *, but: str | None = None
) -> Iterator[None]:
    """Keep everyone from writing to these volumes, so that copies are of one instant.

    Those who have one open are stopped, and those who come meanwhile wait in `await_copies`.
    `but` is a server whose own step makes the copy, and which runs on.
    """
    ids = sorted(volume_ids)
    while True:
        servers, _ = _users(service, ids, but)
        with ExitStack() as stack:  # In one order: a server's lock is held while it opens a disk.
            for server_id in sorted(servers):
                for consumer in service.consumers:
                    stack.enter_context(consumer.holding_still(server_id))
            for volume_id in ids:
                stack.enter_context(closed_to_new_users(service, volume_id))
            servers_now, outside = _users(service, ids, but)
            if servers_now <= servers:  # Otherwise one came first, and it is held next time.
                for connection_id in sorted(outside):
                    stack.enter_context(outside[connection_id].holding_still(connection_id))
                yield
                return


def closed_to_new_users(service: VolumeService, volume_id: str) -> AbstractContextManager[None]:
    return service.engine.locks.hold(f"{volume_id}/open")


def await_copies(service: VolumeService, volume_id: str) -> None:
    """Call it after storing an attachment and before opening the volume for it."""
    with closed_to_new_users(service, volume_id):
        pass


def _users(
    service: VolumeService, ids: list[str], but: str | None
) -> tuple[set[str], dict[str, VolumeDriver]]:
    """Return the servers that may have these volumes open, and the connections that may."""
    with service.db.read() as tx:
        # A server waits for a volume that is being made for it, with the lock that holds it still.
        made = {each.id for each in VOLUMES.all(tx, id=set(ids)) if not is_being_made(each)}
        found = ATTACHMENTS.all(tx, volume_id=made)
        users = [each for each in found if each.external or each.server_id != but]
        outside = {each.id: volume_of(service, tx, each).driver for each in users if each.port}
    return {each.server_id for each in users if each.server_id and not each.external}, outside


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
