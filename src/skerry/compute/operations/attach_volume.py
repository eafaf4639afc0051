from skerry.compute.operations.plugging import LIFECYCLE, AttachmentJob, plug, unplug
from skerry.core.operations import attempt, operation, step
from skerry.volume import attachments


@operation("volume.attach_to_guest.v1", LIFECYCLE, during="attaching", failed="attached")
def attach_volume(job: AttachmentJob) -> None:
    if reason := attempt(plug, job):
        unplug(job)
        withdraw(job, reason)
    else:
        complete(job)


@step
def complete(job: AttachmentJob) -> None:
    with job.write() as (tx, attachment):
        LIFECYCLE.let_go(tx, attachment)
        attachments.complete(tx, job.id)


@step
def withdraw(job: AttachmentJob, reason: str) -> None:
    with job.write() as (tx, attachment):
        LIFECYCLE.let_go(tx, attachment, reason)
        attachments.release(job.service.volumes, tx, job.id)
