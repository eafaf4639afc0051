from skerry.core.operations import Job, operation, remove, step
from skerry.image.service import ImageService
from skerry.image.tables import LIFECYCLE, Image

ImageJob = Job[ImageService, Image]


@operation("image.delete.v1", LIFECYCLE, during="pending_delete", failed="killed")
def delete(job: ImageJob) -> None:
    discard(job)
    remove(job)


@step
def discard(job: ImageJob) -> None:
    job.service.path(job.current().id).unlink(missing_ok=True)
