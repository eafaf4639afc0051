"""Deleting an external consumer's attachment, which first closes its connection."""

from skerry.core import events
from skerry.core.context import Context
from skerry.core.operations import operation, step
from skerry.volume.attachments.connect import close_connection
from skerry.volume.attachments.statuses import release_attachment
from skerry.volume.jobs import AttachmentJob
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENT_LIFECYCLE, Attachment, refresh_volume_status


def delete_attachment(ctx: Context[VolumeService], attachment: Attachment) -> None:
    """Free the volume once its consumer is cut off. Follow it with `reply_when_done`."""
    if attachment.connection or attachment.in_doubt:
        ctx.service.engine.start(ctx.tx, delete_attachment_operation, attachment)
        refresh_volume_status(ctx.tx, attachment.volume_id)
    else:
        release_attachment(ctx.tx, attachment.id)


@operation(
    "volume.disconnect.v1", ATTACHMENT_LIFECYCLE, during="detaching", failed="error_detaching"
)
def delete_attachment_operation(job: AttachmentJob) -> None:
    close_connection(job)
    free_volume(job)


@step
def free_volume(job: AttachmentJob) -> None:
    with job.write() as (tx, attachment):
        ATTACHMENT_LIFECYCLE.remove(tx, attachment)
        events.emit(tx, "volume.detach.end", refresh_volume_status(tx, attachment.volume_id))
