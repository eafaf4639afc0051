"""Who uses a volume. A volume at rest takes its status from its attachments.

A server's operation takes each of its own through `reserve`, `complete` and `release`, with
`begin_detaching` before the last if the guest must first let go. All but `reserve` may be repeated.
"""

from msgspec import structs

from skerry.core import events
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.volume import io_limits, volumes
from skerry.volume.io_limits import IoLimits
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    AT_REST,
    ATTACHMENTS,
    VOLUMES,
    Attachment,
    Volume,
    follow_attachments,
    qos_of,
)

ATTACHMENT = "volume attachment"


def reserve(tx: Transaction, volume: Volume, attachment: Attachment) -> Attachment:
    """Claim a volume, which only a multiattach one allows twice."""
    if volume.role:
        raise Invalid(f"Volume {volume.id} is the {volume.role} {volume.image_id}.")
    others = ATTACHMENTS.all(tx, volume_id=volume.id)
    if volume.status not in AT_REST or (others and not volume.multiattach):
        raise Invalid(f"Volume {volume.id} is {volume.status}, and must be available.")
    if attachment.server_id and any(each.server_id == attachment.server_id for each in others):
        raise Invalid(f"Volume {volume.id} is already attached to {attachment.server_id}.")
    return reserve_new(tx, volume, attachment)


def reserve_new(tx: Transaction, volume: Volume, attachment: Attachment) -> Attachment:
    """Claim a volume in the transaction that creates it, so that it is never free for another."""
    read_only = attachment.read_only or bool(volume.read_only)
    attachment = structs.replace(attachment, project_id=volume.project_id, read_only=read_only)
    attachment = ATTACHMENTS.insert(tx, attachment)
    events.emit(tx, "volume.attach.start", follow_attachments(tx, volume.id))
    return attachment


def complete(tx: Transaction, attachment_id: str) -> None:
    """Record that the consumer has the volume, or still has it after a detach that failed."""
    if (attachment := ATTACHMENTS.find(tx, attachment_id)) and attachment.status != "attached":
        since = attachment.attached_at or tx.now
        ATTACHMENTS.update(tx, attachment, status="attached", attached_at=since)
        events.emit(tx, "volume.attach.end", follow_attachments(tx, attachment.volume_id))


def begin_detaching(tx: Transaction, attachment_id: str) -> None:
    if (attachment := ATTACHMENTS.find(tx, attachment_id)) and attachment.status != "detaching":
        ATTACHMENTS.update(tx, attachment, status="detaching")
        events.emit(tx, "volume.detach.start", follow_attachments(tx, attachment.volume_id))


def release(
    service: VolumeService, tx: Transaction, attachment_id: str, *, terminated: bool = False
) -> None:
    """Free a volume that its consumer no longer has open. `terminated` if the server is deleted."""
    if (attachment := ATTACHMENTS.find(tx, attachment_id)) is None:
        return
    ATTACHMENTS.delete(tx, attachment)
    events.emit(tx, "volume.detach.end", volume := follow_attachments(tx, attachment.volume_id))
    if terminated and attachment.delete_on_termination:
        volumes.delete_or_say_why_not(service, tx, volume)


def of(tx: Transaction, server_id: str) -> list[tuple[Attachment, Volume]]:
    """Return a server's volumes, in the order in which they were reserved."""
    attached = ATTACHMENTS.all(tx, server_id=server_id, external=False)
    return [(attachment, VOLUMES.get(tx, attachment.volume_id)) for attachment in attached]


def limits_of(tx: Transaction, volume: Volume) -> IoLimits:
    qos = qos_of(tx, volume.type_id)
    return io_limits.resolve(qos.specs if qos else {}, volume.size)
