"""Who uses a volume. A volume at rest takes its status from its attachments.

A server's operation takes each of its own through `reserve`, `complete` and `release`, with
`begin_detaching` before the last if the guest must first let go. All but `reserve` may be repeated.
"""

from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from skerry.core import events, messages
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.storage.pools import pool_name
from skerry.volume import io_limits, operations
from skerry.volume.io_limits import IoLimits
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    AT_REST,
    ATTACHMENTS,
    VOLUMES,
    Attachment,
    Volume,
    qos_of,
    resting_status,
)

ATTACHMENT = "volume attachment"


class LocalDisk(NamedTuple):
    """A volume as a guest on this machine opens it."""

    path: Path  # Of a raw file.
    read_only: bool
    shared: bool  # Other guests may have it open for writing too.
    limits: IoLimits


def reserve(tx: Transaction, volume: Volume, attachment: Attachment) -> Attachment:
    """Claim a volume, which only a multiattach one allows twice."""
    others = ATTACHMENTS.all(tx, volume_id=volume.id)
    if volume.status not in AT_REST or (others and not volume.multiattach):
        raise Invalid(f"Volume {volume.id} is {volume.status}, and must be available.")
    if attachment.server_id and any(each.server_id == attachment.server_id for each in others):
        raise Invalid(f"Volume {volume.id} is already attached to {attachment.server_id}.")
    read_only = attachment.read_only or volume.read_only
    attachment = structs.replace(attachment, project_id=volume.project_id, read_only=read_only)
    attachment = ATTACHMENTS.insert(tx, attachment)
    events.emit(tx, "volume.attach.start", _follow(tx, volume.id))
    return attachment


def complete(tx: Transaction, attachment_id: str) -> None:
    """Record that the consumer has the volume, or still has it after a detach that failed."""
    if (attachment := ATTACHMENTS.find(tx, attachment_id)) and attachment.status != "attached":
        since = attachment.attached_at or tx.now
        ATTACHMENTS.update(tx, attachment, status="attached", attached_at=since)
        events.emit(tx, "volume.attach.end", _follow(tx, attachment.volume_id))


def begin_detaching(tx: Transaction, attachment_id: str) -> None:
    if (attachment := ATTACHMENTS.find(tx, attachment_id)) and attachment.status != "detaching":
        ATTACHMENTS.update(tx, attachment, status="detaching")
        events.emit(tx, "volume.detach.start", _follow(tx, attachment.volume_id))


def release(
    service: VolumeService, tx: Transaction, attachment_id: str, *, terminated: bool = False
) -> None:
    """Free a volume that its consumer no longer has open. `terminated` if the server is deleted."""
    if (attachment := ATTACHMENTS.find(tx, attachment_id)) is None:
        return
    ATTACHMENTS.delete(tx, attachment)
    events.emit(tx, "volume.detach.end", volume := _follow(tx, attachment.volume_id))
    if terminated and attachment.delete_on_termination:
        if volume.status == "available":
            service.engine.start(tx, operations.delete, volume)
        else:
            text = f"The volume outlives its server, because it is {volume.status}."
            messages.leave(tx, "volume.delete", VOLUMES.noun, volume, text)


def of(tx: Transaction, server_id: str) -> list[tuple[Attachment, Volume]]:
    """Return a server's volumes, in the order in which they were reserved."""
    attached = ATTACHMENTS.all(tx, server_id=server_id, external=False)
    return [(attachment, VOLUMES.get(tx, attachment.volume_id)) for attachment in attached]


def local_disk(service: VolumeService, tx: Transaction, attachment: Attachment) -> LocalDisk:
    """It asks the volume's driver, so call it in a transaction that only reads."""
    volume = VOLUMES.get(tx, attachment.volume_id)
    assert volume.pool, "only a placed volume can be reserved"
    path = service.driver(volume.pool).local_path(pool_name(volume.pool), volume.id)
    return LocalDisk(path, attachment.read_only, volume.multiattach, limits_of(tx, volume))


def limits_of(tx: Transaction, volume: Volume) -> IoLimits:
    qos = qos_of(tx, volume.type_id)
    return io_limits.resolve(qos.specs if qos else {}, volume.size)


def _follow(tx: Transaction, volume_id: str) -> Volume:
    """An operation that holds the volume finds the right status when it ends."""
    volume = VOLUMES.get(tx, volume_id)
    status = resting_status(tx, volume) if volume.status in AT_REST else volume.status
    return VOLUMES.update(tx, volume, status=status)
