"""Giving a guest its volume: as a local file, or from another node over NBD with TLS.

A connection between nodes lasts as long as the guest has the disk. The attachment's `link` records
it before either end is made, and is cleared after both are gone.
"""

from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from skerry.core.errors import Invalid, Unavailable
from skerry.host.luks import Key
from skerry.volume.attachments.connection_info import find_free_ports, plan_connection
from skerry.volume.disks import locate_disk
from skerry.volume.drivers.nbd_clients import NbdClients
from skerry.volume.drivers.protocol import Connection, IoLimits, VolumeDriver
from skerry.volume.quiesce import wait_until_openable
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment, Volume, is_being_created
from skerry.volume.types.qos_specs import io_limits_of


class GuestDisk(NamedTuple):
    """A volume as a guest opens it."""

    path: Path  # It is a raw file, or with a `key` a LUKS one.
    read_only: bool
    shared: bool  # Other guests may have it open for writing too.
    limits: IoLimits
    direct: bool = False  # Bypass the page cache, which would miss writes from other nodes.
    key: Key | None = None  # The guest's own hypervisor decrypts, also across nodes.


def open_guest_disk(
    service: VolumeService, attachment_id: str, node: str, *, migrating: bool = False
) -> GuestDisk:
    """Make a volume usable on a guest's node. Call it outside any transaction.

    With `migrating`, it also stays usable where the guest is now, until `drop_link_node`.
    """
    _, volume = _read_rows(service, attachment_id)
    if volume.pool is None or is_being_created(volume):
        raise Invalid(f"Volume {volume.id} is {volume.status}, and has no disk.")
    wait_until_openable(service, volume.id)
    with _connection_lock(service, attachment_id):
        attachment, volume = _read_rows(service, attachment_id)
        if attachment.link_node not in (None, node) and not migrating:
            close_guest_disk(service, attachment_id)
        location = locate_disk(service, volume)
        if location.backend.is_local_to(node):
            path = location.driver.local_path(location.disk)
        else:
            connection = _ensure_connection_record(service, attachment_id, node, migrating)
            location.driver.open_connection(location.disk, connection)
            path = service.cluster.reach(node, NbdClients).open(connection)
    return _guest_disk(service, attachment, volume, path)


def guest_disk_in(service: VolumeService, attachment_id: str, pool: str, node: str) -> GuestDisk:
    """Describe the disk that a volume has in a pool while it migrates there."""
    attachment, volume = _read_rows(service, attachment_id)
    location = locate_disk(service, volume := structs.replace(volume, pool=pool))
    if not location.backend.is_local_to(node):
        raise Invalid("A volume that is in use can move only to its server's node.")
    return _guest_disk(service, attachment, volume, location.driver.local_path(location.disk))


def close_guest_disk(service: VolumeService, attachment_id: str) -> None:
    """Close the connection between nodes, if there is one, once the guest has closed the disk."""
    with _connection_lock(service, attachment_id):
        attachment, volume = _read_rows(service, attachment_id)
        if attachment.link_node:
            service.cluster.reach(attachment.link_node, NbdClients).close(attachment_id)
            _close_server(service, attachment_id, volume)


def has_current_link(service: VolumeService, attachment: Attachment, volume: Volume) -> bool:
    """After a volume has migrated to its guest's node, the connection is to its former disk."""
    node = attachment.link_node
    return node is not None and not locate_disk(service, volume).backend.is_local_to(node)


def close_former_link(service: VolumeService, attachment_id: str) -> None:
    with _connection_lock(service, attachment_id):
        if not has_current_link(service, *_read_rows(service, attachment_id)):
            close_guest_disk(service, attachment_id)


def drop_link_node(service: VolumeService, attachment_id: str, node: str) -> None:
    """Take a node, which may be down, off a connection. The caller closes its NBD client.

    The server is closed with the last node, and the next one gets another key. So a guest that has
    been left on a node which is down can write no more.
    """
    with _connection_lock(service, attachment_id):
        with service.db.write() as tx:
            attachment = ATTACHMENTS.find(tx, attachment_id)
            nodes = {attachment.link_node, attachment.second_link_node} if attachment else set()
            if not (attachment and node in nodes):
                return
            if others := nodes - {node, None}:
                ATTACHMENTS.update(tx, attachment, link_node=others.pop(), second_link_node=None)
                return
            volume = VOLUMES.get(tx, attachment.volume_id)
        _close_server(service, attachment_id, volume)


def why_unreachable(service: VolumeService, volume: Volume, node: str) -> str | None:
    """Say why no guest on a node could use a volume. It completes "The volume ..."."""
    backend = locate_disk(service, volume).backend
    if backend.is_local_to(node):
        return None
    if volume.multiattach or backend.is_shared:  # Neither would work over a connection.
        return "is multiattach" if volume.multiattach else "is on a shared back end"
    return None


def restore_guest_connection(service: VolumeService, attachment_id: str) -> None:
    """Start the NBD server if it is not running. The guest's node reconnects by itself."""
    with _connection_lock(service, attachment_id):
        attachment, volume = _read_rows(service, attachment_id)
        if has_current_link(service, attachment, volume):
            location = locate_disk(service, volume)
            location.driver.open_connection(location.disk, Connection(**attachment.link))


def close_stale_connections(service: VolumeService, driver: VolumeDriver) -> None:
    """Stop serving the connections that were closed while this node could not be reached."""
    for attachment_id in driver.connections():
        if not _has_port(service, attachment_id):
            with _connection_lock(service, attachment_id):
                if not _has_port(service, attachment_id):
                    driver.close_connection(attachment_id)


def _guest_disk(
    service: VolumeService, attachment: Attachment, volume: Volume, path: Path
) -> GuestDisk:
    with service.db.read() as tx:
        limits = io_limits_of(tx, volume)
    direct = volume.multiattach and locate_disk(service, volume).backend.is_shared
    key = volume.encryption_key
    return GuestDisk(path, attachment.read_only, volume.multiattach, limits, direct, key)


def _close_server(service: VolumeService, attachment_id: str, volume: Volume) -> None:
    with suppress(Unavailable):  # That node runs `close_stale_connections` when it is back.
        locate_disk(service, volume).driver.close_connection(attachment_id)
    with service.db.write() as tx:
        attachment = ATTACHMENTS.get(tx, attachment_id)
        ATTACHMENTS.update(
            tx, attachment, link_node=None, second_link_node=None, link={}, port=None
        )


def _has_port(service: VolumeService, attachment_id: str) -> bool:
    with service.db.read() as tx:
        return bool(ATTACHMENTS.first(tx, ATTACHMENTS.c.port.is_not(None), id=attachment_id))


def _ensure_connection_record(
    service: VolumeService, attachment_id: str, node: str, migrating: bool
) -> Connection:
    """Return the attachment's connection between nodes, and first store one if it has none."""
    attachment, volume = _read_rows(service, attachment_id)
    if attachment.link:
        if node != attachment.link_node:
            with service.db.write() as tx:
                ATTACHMENTS.update(tx, ATTACHMENTS.get(tx, attachment_id), second_link_node=node)
        return Connection(**attachment.link)
    if why := why_unreachable(service, volume, node):
        raise Invalid(f"Volume {volume.id} {why}, so only its own nodes' servers can use it.")
    address = service.cluster.host_of(locate_disk(service, volume).backend.node)
    ports = find_free_ports(service, volume, "nbd", address)
    with service.db.write() as tx:
        attachment = ATTACHMENTS.get(tx, attachment_id)
        connection = plan_connection(service, tx, volume, attachment, "nbd", address, ports)
        # A guest that is about to leave the volume's node still has the file locked.
        connection = connection._replace(tls=True, shared=migrating)
        ATTACHMENTS.update(
            tx, attachment, link_node=node, link=connection._asdict(), port=connection.port
        )
        return connection


def _read_rows(service: VolumeService, attachment_id: str) -> tuple[Attachment, Volume]:
    with service.db.read() as tx:
        attachment = ATTACHMENTS.get(tx, attachment_id)
        return attachment, VOLUMES.get(tx, attachment.volume_id)


def _connection_lock(service: VolumeService, attachment_id: str) -> AbstractContextManager[None]:
    """Return a lock that is taken after the server's. The attachment's own is taken before that."""
    return service.engine.locks.hold(f"{attachment_id}/link")
