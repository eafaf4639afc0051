"""Taking a reserved attachment through its statuses, and its volume's status with it.

The order is `complete_attachment` and then `release_attachment`, with `begin_detaching` in between
if a guest must first close the disk. Each may be repeated.
"""

from skerry.core import events
from skerry.core.database import Transaction
from skerry.volume.tables import (
    ATTACHMENTS,
    refresh_volume_status,
)


def complete_attachment(
    tx: Transaction, attachment_id: str, operation_id: str | None = None
) -> None:
    """Record that the consumer has the volume, or still has it after a detach that failed."""
    if (attachment := ATTACHMENTS.find(tx, attachment_id)) and attachment.status != "attached":
        attached_at = attachment.attached_at or tx.now
        ATTACHMENTS.update(tx, attachment, status="attached", attached_at=attached_at)
        volume = refresh_volume_status(tx, attachment.volume_id)
        if not attachment.attached_at:
            events.emit(tx, "volume.attach.end", volume, operation_id)


def begin_detaching(tx: Transaction, attachment_id: str) -> None:
    if (attachment := ATTACHMENTS.find(tx, attachment_id)) and attachment.status != "detaching":
        ATTACHMENTS.update(tx, attachment, status="detaching")
        events.emit(tx, "volume.detach.start", refresh_volume_status(tx, attachment.volume_id))


def release_attachment(
    tx: Transaction, attachment_id: str, operation_id: str | None = None
) -> None:
    """Delete an attachment whose consumer no longer has the volume open, or never had."""
    if attachment := ATTACHMENTS.find(tx, attachment_id):
        ATTACHMENTS.delete(tx, attachment)
        volume = refresh_volume_status(tx, attachment.volume_id)
        if attachment.attached_at:
            events.emit(tx, "volume.detach.end", volume, operation_id)
