"""Giving a guest its volume: as a local file, or from another node over NBD with TLS.

A connection between nodes lasts as long as the guest has the disk. The attachment's `link` records
it before either end is made, and is cleared after both are gone.
"""

from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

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


def open_guest_disk(service: VolumeService, attachment_id: str, node: str) -> GuestDisk:
    """Make a volume usable on a guest's node. Call it outside any transaction."""
    _, volume = _read_rows(service, attachment_id)
    if volume.pool is None or is_being_created(volume):
        raise Invalid(f"Volume {volume.id} is {volume.status}, and has no disk.")
    wait_until_openable(service, volume.id)
    with _connection_lock(service, attachment_id):
        attachment, volume = _read_rows(service, attachment_id)
        if attachment.link_node not in (None, node):
            close_guest_disk(service, attachment_id)
        location = locate_disk(service, volume)
        if node in (location.backend.node, *location.backend.reached_from):
            path = location.driver.local_path(location.disk)
        else:
            connection = _ensure_connection_record(service, attachment_id, node)
            location.driver.open_connection(location.disk, connection)
            path = service.cluster.reach(node, NbdClients).open(connection)
    with service.db.read() as tx:
        limits = io_limits_of(tx, volume)
    direct = volume.multiattach and location.backend.is_shared
    key = volume.encryption_key
    return GuestDisk(path, attachment.read_only, volume.multiattach, limits, direct, key)


def close_guest_disk(service: VolumeService, attachment_id: str) -> None:
    """Close the connection between nodes, if there is one, once the guest has closed the disk."""
    with _connection_lock(service, attachment_id):
        attachment, volume = _read_rows(service, attachment_id)
        if attachment.link_node:
            service.cluster.reach(attachment.link_node, NbdClients).close(attachment_id)
            with suppress(Unavailable):  # That node runs `close_stale_connections` when it is back.
                locate_disk(service, volume).driver.close_connection(attachment_id)
            with service.db.write() as tx:
                attachment = ATTACHMENTS.get(tx, attachment_id)
                ATTACHMENTS.update(tx, attachment, link_node=None, link={}, port=None)


def restore_guest_connection(service: VolumeService, attachment_id: str) -> None:
    """Start the NBD server if it is not running. The guest's node reconnects by itself."""
    with _connection_lock(service, attachment_id):
        attachment, volume = _read_rows(service, attachment_id)
        if attachment.link:
            location = locate_disk(service, volume)
            location.driver.open_connection(location.disk, Connection(**attachment.link))


def close_stale_connections(service: VolumeService, driver: VolumeDriver) -> None:
    """Stop serving the connections that were closed while this node could not be reached."""
    for attachment_id in driver.connections():
        if not _has_port(service, attachment_id):
            with _connection_lock(service, attachment_id):
                if not _has_port(service, attachment_id):
                    driver.close_connection(attachment_id)


def _has_port(service: VolumeService, attachment_id: str) -> bool:
    with service.db.read() as tx:
        return bool(ATTACHMENTS.first(tx, ATTACHMENTS.c.port.is_not(None), id=attachment_id))


def _ensure_connection_record(service: VolumeService, attachment_id: str, node: str) -> Connection:
    """Return the attachment's connection between nodes, and first store one if it has none."""
    attachment, volume = _read_rows(service, attachment_id)
    if attachment.link:
        return Connection(**attachment.link)
    backend = locate_disk(service, volume).backend
    if volume.multiattach or backend.is_shared:  # Neither feature would work over this connection.
        why = "is multiattach" if volume.multiattach else "is on a shared back end"
        raise Invalid(f"Volume {volume.id} {why}, so only its own nodes' servers can use it.")
    address = service.cluster.host_of(backend.node)
    ports = find_free_ports(service, volume, "nbd", address)
    with service.db.write() as tx:
        attachment = ATTACHMENTS.get(tx, attachment_id)
        connection = plan_connection(service, tx, volume, attachment, "nbd", address, ports)
        connection = connection._replace(tls=True)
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
