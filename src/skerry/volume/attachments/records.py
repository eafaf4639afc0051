"""Taking an attachment's row through its statuses, and its volume's status with it.

The order is `reserve_volume`, `complete_attachment` and `release_attachment`, with
`begin_detaching` before the last if a guest must first close the disk. All but `reserve_volume`
may be repeated.
"""

from msgspec import structs

from skerry.core import events
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.volume.tables import (
    ATTACHMENTS,
    USABLE_STATUSES,
    Attachment,
    Volume,
    refresh_volume_status,
)


def reserve_volume(tx: Transaction, volume: Volume, attachment: Attachment) -> Attachment:
    """Store a new attachment. Only a multiattach volume may have more than one."""
    if volume.role:
        raise Invalid(f"Volume {volume.id} is the {volume.role} {volume.image_id}.")
    others = ATTACHMENTS.all(tx, volume_id=volume.id)
    if volume.status not in USABLE_STATUSES or (others and not volume.multiattach):
        raise Invalid(f"Volume {volume.id} is {volume.status}, and must be available.")
    if attachment.server_id and any(each.server_id == attachment.server_id for each in others):
        raise Invalid(f"Volume {volume.id} is already attached to {attachment.server_id}.")
    return reserve_new_volume(tx, volume, attachment)


def reserve_new_volume(tx: Transaction, volume: Volume, attachment: Attachment) -> Attachment:
    """Reserve a volume in the transaction that creates it, so that nobody else can take it."""
    read_only = attachment.read_only or bool(volume.read_only)
    attachment = structs.replace(attachment, project_id=volume.project_id, read_only=read_only)
    attachment = ATTACHMENTS.insert(tx, attachment)
    events.emit(tx, "volume.attach.start", refresh_volume_status(tx, volume.id))
    return attachment


def complete_attachment(tx: Transaction, attachment_id: str) -> None:
    """Record that the consumer has the volume, or still has it after a detach that failed."""
    if (attachment := ATTACHMENTS.find(tx, attachment_id)) and attachment.status != "attached":
        attached_at = attachment.attached_at or tx.now
        ATTACHMENTS.update(tx, attachment, status="attached", attached_at=attached_at)
        events.emit(tx, "volume.attach.end", refresh_volume_status(tx, attachment.volume_id))


def begin_detaching(tx: Transaction, attachment_id: str) -> None:
    if (attachment := ATTACHMENTS.find(tx, attachment_id)) and attachment.status != "detaching":
        ATTACHMENTS.update(tx, attachment, status="detaching")
        events.emit(tx, "volume.detach.start", refresh_volume_status(tx, attachment.volume_id))


def release_attachment(tx: Transaction, attachment_id: str) -> None:
    """Delete an attachment whose consumer no longer has the volume open."""
    if attachment := ATTACHMENTS.find(tx, attachment_id):
        ATTACHMENTS.delete(tx, attachment)
        events.emit(tx, "volume.detach.end", refresh_volume_status(tx, attachment.volume_id))
