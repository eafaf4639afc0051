"""How a guest reaches a volume: as a file on its own node, or from another over NBD and TLS.

A link between nodes lasts while the guest has the disk. Its row is stored before either end is
made, and cleared after both are gone.
"""

from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from skerry.core.errors import Invalid, Unavailable
from skerry.volume import attachments, ports
from skerry.volume.drivers.protocol import Connection, VolumeDriver
from skerry.volume.drivers.relays import Relays
from skerry.volume.io_limits import IoLimits
from skerry.volume.located import await_copies, locate
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment, Volume, is_being_made


class LocalDisk(NamedTuple):
    """A volume as a guest opens it."""

    path: Path  # Of a raw file.
    read_only: bool
    shared: bool  # Other guests may have it open for writing too.
    limits: IoLimits
    direct: bool = False  # Guests on other nodes may write to it, unseen by this one's page cache.


def reach(service: VolumeService, attachment_id: str, node: str) -> LocalDisk:
    """Make a volume usable on a node. Call it outside any transaction."""
    _, volume = _read(service, attachment_id)
    if volume.pool is None or is_being_made(volume):
        raise Invalid(f"Volume {volume.id} is {volume.status}, and has no disk.")
    await_copies(service, volume.id)
    with _turn(service, attachment_id):
        attachment, volume = _read(service, attachment_id)
        if attachment.link_node not in (None, node):
            cut(service, attachment_id)
        at = locate(service, volume)
        if node in (at.backend.node, *at.backend.reached_from):
            path = at.driver.local_path(at.disk)
        else:
            connection = _plan(service, attachment_id, node)
            at.driver.open_connection(at.disk, connection)
            path = service.cluster.reach(node, Relays).open(connection)
    with service.db.read() as tx:
        limits = attachments.limits_of(tx, volume)
    direct = volume.multiattach and at.backend.is_shared
    return LocalDisk(path, attachment.read_only, volume.multiattach, limits, direct)


def cut(service: VolumeService, attachment_id: str) -> None:
    """End the link, if there is one, of a guest that no longer has the disk open."""
    with _turn(service, attachment_id):
        attachment, volume = _read(service, attachment_id)
        if attachment.link_node:
            service.cluster.reach(attachment.link_node, Relays).close(attachment_id)
            with suppress(Unavailable):  # Its node will find that the link has ended.
                locate(service, volume).driver.close_connection(attachment_id)
            with service.db.write() as tx:
                attachment = ATTACHMENTS.get(tx, attachment_id)
                ATTACHMENTS.update(tx, attachment, link_node=None, link={}, port=None)


def serve(service: VolumeService, attachment_id: str) -> None:
    """Bring back the volume's end of a link. The other end connects again by itself."""
    with _turn(service, attachment_id):
        attachment, volume = _read(service, attachment_id)
        if attachment.link:
            at = locate(service, volume)
            at.driver.open_connection(at.disk, Connection(**attachment.link))


def close_ended(service: VolumeService, driver: VolumeDriver) -> None:
    """Stop serving the links that were cut while this node was away."""
    for attachment_id in driver.connections():
        if not _is_served(service, attachment_id):
            with _turn(service, attachment_id):
                if not _is_served(service, attachment_id):
                    driver.close_connection(attachment_id)


def _is_served(service: VolumeService, attachment_id: str) -> bool:
    with service.db.read() as tx:
        return bool(ATTACHMENTS.first(tx, ATTACHMENTS.c.port.is_not(None), id=attachment_id))


def _plan(service: VolumeService, attachment_id: str, node: str) -> Connection:
    attachment, volume = _read(service, attachment_id)
    if attachment.link:
        return Connection(**attachment.link)
    backend = locate(service, volume).backend
    if volume.multiattach or backend.is_shared:  # Neither could keep its promise.
        why = "is multiattach" if volume.multiattach else "is on a shared back end"
        raise Invalid(f"Volume {volume.id} {why}, so only its own nodes' servers can use it.")
    target = "nbd", service.cluster.host_of(backend.node)
    free = ports.free(service, volume, *target)
    with service.db.write() as tx:
        attachment = ATTACHMENTS.get(tx, attachment_id)
        connection = ports.plan(service, tx, volume, attachment, *target, free)._replace(tls=True)
        link = {"link_node": node, "link": connection._asdict(), "port": connection.port}
        ATTACHMENTS.update(tx, attachment, **link)
        return connection


def _read(service: VolumeService, attachment_id: str) -> tuple[Attachment, Volume]:
    with service.db.read() as tx:
        attachment = ATTACHMENTS.get(tx, attachment_id)
        return attachment, VOLUMES.get(tx, attachment.volume_id)


def _turn(service: VolumeService, attachment_id: str) -> AbstractContextManager[None]:
    """The attachment's own lock is taken before its server's, and this one after."""
    return service.engine.locks.hold(f"{attachment_id}/link")
