"""Opening and ending the connection of a consumer outside this cloud."""

from skerry.core import events
from skerry.core.operations import operation, step
from skerry.volume.located import await_copies, connection_of, volume_of
from skerry.volume.operations.steps import AttachmentJob
from skerry.volume.service import VolumeService
from skerry.volume.tables import ATTACHMENT_LIFECYCLE, ATTACHMENTS, follow_attachments


@step
def close_connection(job: AttachmentJob) -> None:
    """It stops answering on its port before that is free for another."""
    with job.read() as (tx, attachment):
        at = volume_of(job.service, tx, attachment)
    at.driver.close_connection(attachment.id)
    with job.write() as (tx, attachment):
        ATTACHMENTS.update(tx, attachment, connection={}, port=None)


@operation(
    "volume.connect.v1",
    ATTACHMENT_LIFECYCLE,
    during="attaching",
    failed="error_attaching",
    undo=close_connection,
)
def connect(job: AttachmentJob) -> None:
    open_connection(job)


@operation(
    "volume.reconnect.v1", ATTACHMENT_LIFECYCLE, during="attaching", failed="error_attaching"
)
def reconnect(job: AttachmentJob) -> None:
    """An earlier request opened the connection, so a failure of this one leaves it open."""
    open_connection(job)


@operation(
    "volume.disconnect.v1", ATTACHMENT_LIFECYCLE, during="detaching", failed="error_detaching"
)
def disconnect(job: AttachmentJob) -> None:
    close_connection(job)
    free_volume(job)


@step
def open_connection(job: AttachmentJob) -> None:
    with job.read() as (tx, attachment):
        at = volume_of(job.service, tx, attachment)
    await_copies(job.service, attachment.volume_id)
    at.driver.open_connection(at.disk, connection_of(attachment))
    with job.write() as (tx, attachment):
        status = "attached" if attachment.attached_at else "attaching"
        ATTACHMENT_LIFECYCLE.settle(tx, attachment, status)
        follow_attachments(tx, attachment.volume_id)


@step
def free_volume(job: AttachmentJob) -> None:
    with job.write() as (tx, attachment):
        ATTACHMENT_LIFECYCLE.remove(tx, attachment)
        events.emit(tx, "volume.detach.end", follow_attachments(tx, attachment.volume_id))


def serve(service: VolumeService, attachment_id: str, *, anew: bool = False) -> None:
    """Bring back a connection that should be open. `anew` ends it first, and consumers return."""
    with service.engine.locks.hold(attachment_id):
        with service.db.read() as tx:
            attachment = ATTACHMENTS.find(tx, attachment_id)
            if attachment is None or attachment.in_doubt or not attachment.connection:
                return
            at = volume_of(service, tx, attachment)
        if anew:
            at.driver.close_connection(attachment.id)
        at.driver.open_connection(at.disk, connection_of(attachment))
