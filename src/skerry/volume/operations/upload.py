from pathlib import Path

from skerry.core.operations import attempt, operation, step
from skerry.host.disk_images import DiskImage
from skerry.image import captures
from skerry.image.tables import IMAGES
from skerry.volume.located import discard_still_copy, locate, still_copy
from skerry.volume.operations import image_cache
from skerry.volume.operations.steps import VolumeJob, give_up
from skerry.volume.tables import HELD_IMAGE, LIFECYCLE, VOLUMES, resting_status


@step
def drop_image(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        captures.discard(job.service.images, tx, volume.upload_image_id or "", volume.id)
    discard_still_copy(job.service, volume, volume.id)


@operation("volume.upload.v1", LIFECYCLE, during="uploading", failed="error", undo=drop_image)
def upload(job: VolumeJob) -> None:
    """Give an image a volume's content, as a file or by leaving it in a clone of the volume."""
    if reason := attempt(fill_image, job):
        drop_image(job)
        give_up(job, reason)
    else:
        finish(job)


@step
def fill_image(job: VolumeJob) -> None:
    service = job.service
    job.wait_for(lambda tx: VOLUMES.first(tx, *image_cache.being_copied(job.id)))
    with job.read() as (tx, volume):
        image = IMAGES.get(tx, volume.upload_image_id or "")
        holder = VOLUMES.first(tx, role=HELD_IMAGE, image_id=image.id, status="available")

    def write(path: Path) -> str:
        assert image.disk_format
        if holder:
            at = locate(service, holder)
            at.driver.lend(at.disk, path)
        else:
            with still_copy(service, volume, volume.id) as at:
                at.driver.read_image(at.disk, DiskImage(path, image.disk_format))
        return image.disk_format

    captures.store(service.images, image.id, write)


@step
def finish(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        LIFECYCLE.settle(tx, volume, resting_status(tx, volume), upload_image_id=None)
