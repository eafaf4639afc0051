from skerry.core.operations import Job, operation, remove, step
from skerry.image import copies
from skerry.image.service import ImageService
from skerry.image.tables import LIFECYCLE, MEMBERS, Image

ImageJob = Job[ImageService, Image]


@operation("image.delete.v1", LIFECYCLE, during="pending_delete", failed="killed")
def delete(job: ImageJob) -> None:
    discard(job)
    remove(job)


@step
def discard(job: ImageJob) -> None:
    with job.write() as (tx, image):
        MEMBERS.delete_all(tx, image_id=image.id)
    job.service.path(image.id).unlink(missing_ok=True)
    copies.prune_everywhere(job.service)
