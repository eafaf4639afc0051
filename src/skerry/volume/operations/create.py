from msgspec import structs

from skerry.core.errors import NoValidHost, Unavailable
from skerry.core.operations import StepFailed, attempt, operation, step
from skerry.image import images
from skerry.storage.pools import pool_name
from skerry.volume import placing
from skerry.volume.operations.steps import VolumeJob, discard
from skerry.volume.tables import LIFECYCLE, VOLUMES


def undo(job: VolumeJob) -> None:
    discard(job)
    leave_pool(job)


@operation("volume.create.v1", LIFECYCLE, during="creating", failed="error", undo=undo)
def create(job: VolumeJob) -> None:
    """Build a placed volume, moving on to the next best pool when one fails."""
    failures = 0
    while reason := attempt(provision, job):
        failures += 1
        discard(job)
        if not place_again(job, failures):
            raise StepFailed(reason)
    mark_available(job)


@step
def provision(job: VolumeJob) -> None:
    with job.read() as (tx, volume):
        image = images.data(job.service.images, tx, volume.image_id) if volume.image_id else None
    assert volume.pool
    job.service.driver(volume.pool).create(pool_name(volume.pool), volume.id, volume.size, image)


@step
def place_again(job: VolumeJob, failures: int) -> bool:
    with job.write() as (tx, volume):
        if len(volume.failed_pools) == failures:  # This step has run before.
            return True
        if failures >= job.service.settings.max_attempts:
            return False
        assert volume.pool
        failed = [*volume.failed_pools, volume.pool]
        try:
            pool = placing.best_pool(job.service, tx, structs.replace(volume, failed_pools=failed))
        except (NoValidHost, Unavailable):
            return False
        VOLUMES.update(tx, volume, failed_pools=failed, pool=pool.name, zone=pool.zone)
        return True


@step
def mark_available(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        LIFECYCLE.settle(tx, volume, "available", bootable=volume.image_id is not None)


@step
def leave_pool(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        VOLUMES.update(tx, volume, pool=None)
