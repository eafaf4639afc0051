"""Stops all writes to volumes while they are copied, so that a copy shows one instant."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from skerry.volume.disks import DiskLocation, locate_disk, locate_disk_in, locate_volume_of
from skerry.volume.drivers.protocol import VolumeDriver
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Volume, is_being_created


@contextmanager
def quiesce_volumes(
    service: VolumeService, volume_ids: Iterable[str], *, except_server: str | None = None
) -> Iterator[None]:
    """Keep every consumer from writing to these volumes until the block ends.

    Consumers that have one open are paused, and those that arrive meanwhile wait in
    `wait_until_openable`. `except_server` keeps running, because its own step makes the copy.
    """
    ids = sorted(volume_ids)
    while True:
        servers, _ = _find_consumers(service, ids, except_server)
        with ExitStack() as stack:
            # Servers are locked before volumes, as they are when a server opens a disk.
            for server_id in sorted(servers):
                for consumer in service.consumers:
                    stack.enter_context(consumer.pause_writes(server_id))
            for volume_id in ids:
                stack.enter_context(block_opening(service, volume_id))
            servers_now, connections = _find_consumers(service, ids, except_server)
            if servers_now <= servers:  # Otherwise a server has just attached one, so start again.
                for connection_id, driver in sorted(connections.items()):
                    stack.enter_context(driver.pause_connection(connection_id))
                yield
                return


def block_opening(service: VolumeService, volume_id: str) -> AbstractContextManager[None]:
    """Make each consumer that is about to open this volume wait until the block ends."""
    return service.engine.locks.hold(f"{volume_id}/open")


def wait_until_openable(service: VolumeService, volume_id: str) -> None:
    """Wait for a copy in progress. Call it after storing an attachment, and before opening it."""
    with block_opening(service, volume_id):
        pass


@contextmanager
def temporary_snapshot(
    service: VolumeService, volume: Volume, owner_id: str
) -> Iterator[DiskLocation]:
    """Yield a snapshot that has no row, so that a long read does not keep consumers paused."""
    source = locate_disk(service, volume)
    snapshot = source._replace(disk=source.disk._replace(id=owner_id, kind="snapshot"))
    try:
        with quiesce_volumes(service, [volume.id]):
            source.driver.create_snapshot(snapshot.disk, source.disk)
        yield snapshot
    finally:
        snapshot.delete()


def delete_temporary_snapshot(service: VolumeService, volume: Volume, owner_id: str) -> None:
    """Delete one that was left behind, in whichever of its pools the volume was at the time."""
    for pool in filter(None, (volume.pool, volume.other_pool)):
        locate_disk_in(service, pool, owner_id, "snapshot").delete()


def _find_consumers(
    service: VolumeService, volume_ids: list[str], except_server: str | None
) -> tuple[set[str], dict[str, VolumeDriver]]:
    """Return the servers that may have these volumes open, and each connection's driver."""
    with service.db.read() as tx:
        # A server that waits for a volume to be created holds the lock that pausing it needs.
        volumes = VOLUMES.all(tx, id=set(volume_ids))
        created = {each.id for each in volumes if not is_being_created(each)}
        attachments = [
            each
            for each in ATTACHMENTS.all(tx, volume_id=created)
            if each.external or each.server_id != except_server
        ]
        connections = {
            each.id: locate_volume_of(service, tx, each).driver for each in attachments if each.port
        }
    servers = {each.server_id for each in attachments if each.server_id and not each.external}
    return servers, connections
