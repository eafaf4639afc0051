"""Volumes as servers use them. The server's operation drives these changes."""

from pathlib import Path

from skerry.core import events
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.storage.pools import pool_name
from skerry.volume import operations
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENTS, LIFECYCLE, VOLUMES, Attachment, Volume

ATTACHMENT = "volume attachment"


def reserve(tx: Transaction, volume: Volume, attachment: Attachment) -> None:
    if volume.status != "available":
        raise Invalid(f"Volume {volume.id} is {volume.status}, and must be available.")
    LIFECYCLE.move(tx, volume, "reserved")
    ATTACHMENTS.insert(tx, attachment)


def of(tx: Transaction, server_id: str) -> list[tuple[Attachment, Volume]]:
    """Return a server's volumes in the order of its disks."""
    attached = ATTACHMENTS.all(tx, server_id=server_id)
    return [(attachment, VOLUMES.get(tx, attachment.volume_id)) for attachment in attached]


def local_path(service: VolumeService, volume: Volume) -> Path:
    assert volume.pool, "only a placed volume can be reserved"
    return service.driver(volume.pool).local_path(pool_name(volume.pool), volume.id)


def complete(tx: Transaction, server_id: str) -> None:
    for _, volume in of(tx, server_id):
        events.emit(tx, "volume.attach.end", LIFECYCLE.move(tx, volume, "in-use"))


def release(service: VolumeService, tx: Transaction, server_id: str, *, terminated: bool) -> None:
    """Free a server's volumes, once its guest is gone."""
    for attachment, volume in of(tx, server_id):
        ATTACHMENTS.delete(tx, attachment)
        volume = LIFECYCLE.move(tx, volume, "available")
        events.emit(tx, "volume.detach.end", volume)
        if terminated and attachment.delete_on_termination:
            service.engine.start(tx, operations.delete, volume)
