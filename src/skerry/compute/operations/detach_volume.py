from skerry.compute.operations.plugging import LIFECYCLE, AttachmentJob, plug, unplug
from skerry.core.operations import operation, step
from skerry.volume import attachments


@operation(
    "volume.detach_from_guest.v1", LIFECYCLE, during="detaching", failed="attached", undo=plug
)
def detach_volume(job: AttachmentJob) -> None:
    unplug(job)
    release(job)


@step
def release(job: AttachmentJob) -> None:
    with job.write() as (tx, attachment):
        LIFECYCLE.let_go(tx, attachment)
        attachments.release(job.service.volumes, tx, job.id)
