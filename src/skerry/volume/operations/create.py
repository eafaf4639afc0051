from skerry.core.errors import Invalid, NoValidHost, Unavailable, UnsupportedMedia
from skerry.core.operations import StepFailed, operation, step
from skerry.volume import placing
from skerry.volume.located import held_still, locate
from skerry.volume.operations import image_cache, image_routes
from skerry.volume.operations.replicate import provide_replica
from skerry.volume.operations.steps import VolumeJob, discard, leave_pool
from skerry.volume.tables import LIFECYCLE, VOLUMES, Volume, resting_status


def undo(job: VolumeJob) -> None:
    discard(job)
    leave_pool(job)


@operation("volume.create.v1", LIFECYCLE, during="creating", failed="error", undo=undo)
def create(job: VolumeJob) -> None:
    """Build a placed volume, moving on to the next best pool when one fails."""
    failures = 0
    while True:
        try:
            refusal = provision(job)
            break
        except StepFailed:
            failures += 1
            discard(job)
            if not place_again(job, failures):
                raise
    if refusal:
        raise StepFailed(refusal)


@step
def provision(job: VolumeJob) -> str | None:
    """Make the disk from its source and end the operation, or say why no pool could."""
    with job.read() as (tx, volume):
        source = None if volume.image_id else placing.source_of(tx, volume)
    at, route = locate(job.service, volume), None
    if volume.image_id:
        try:
            route = image_routes.build(job, at)
        except (Invalid, UnsupportedMedia) as error:
            return str(error)
    elif source:
        with held_still(job.service, [source.id] if isinstance(source, Volume) else []):
            at.copy_from(locate(job.service, source))
    else:
        at.driver.create(at.disk, volume.size)
    at.driver.extend(at.disk, volume.size, thick=volume.thick)
    with job.write() as (tx, volume):
        from_image = {"bootable": True, "image_route": route.name} if route else {}
        volume = LIFECYCLE.settle(tx, volume, resting_status(tx, volume), **from_image)
        provide_replica(job.service, tx, volume)
        if route and route.copy_id:
            image_cache.mark_used(tx, route.copy_id)
    return None


@step
def place_again(job: VolumeJob, failures: int) -> bool:
    with job.write() as (tx, volume):
        if volume.pool is None or len(volume.failed_pools) == failures:  # This step has run before.
            return volume.pool is not None
        failed = [*volume.failed_pools, volume.pool]
        nowhere = {"pool": None, "replica_pool": None, "image_route": None}
        volume = VOLUMES.update(tx, volume, failed_pools=failed, **nowhere)
        if failures >= job.service.settings.max_attempts:
            return False
        try:
            placed = placing.place(job.service, tx, volume)
        except (NoValidHost, Unavailable):
            return False
        where = {"pool": placed.pool, "zone": placed.zone, "replica_pool": placed.replica_pool}
        VOLUMES.update(tx, volume, **where)
        return True
