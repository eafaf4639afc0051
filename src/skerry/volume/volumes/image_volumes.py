"""Image volumes: clones that hold an image's data, which the service project owns.

One is either an entry of the image cache, or the only copy of an image that was uploaded from a
volume. Its `role` says which.
"""

from skerry.core.database import Transaction
from skerry.core.errors import NoValidHost
from skerry.core.operations import operation, settle, step
from skerry.storage.pools import backend_name
from skerry.volume.disks import locate_disk, locate_disk_in
from skerry.volume.jobs import VolumeJob
from skerry.volume.quiesce import quiesce_volumes
from skerry.volume.scheduler.choose_pool import require_pool_space
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    CACHED_IMAGE,
    SERVICE_PROJECT_ID,
    STORED_IMAGE,
    VOLUME_LIFECYCLE,
    VOLUME_TYPES,
    VOLUMES,
    Volume,
)
from skerry.volume.volumes.steps import delete_volume_disk

IS_IMAGE_VOLUME = VOLUMES.c.role.in_([CACHED_IMAGE, STORED_IMAGE])


def list_image_volumes(tx: Transaction, volume: Volume) -> list[Volume]:
    """Return those that hold this volume's image, or soon will."""
    found = VOLUMES.all(tx, IS_IMAGE_VOLUME, image_id=volume.image_id)
    return [each for each in found if each.status in ("creating", "available")]


def find_on_same_backend(volume: Volume, image_volumes: list[Volume], role: str) -> Volume | None:
    backend = backend_name(volume.pool or "")
    with_role = (each for each in image_volumes if each.role == role)
    return next((each for each in with_role if backend_name(each.pool or "") == backend), None)


def find_unfinished_clone(tx: Transaction, volume_id: str) -> Volume | None:
    """Return an image volume that is still being cloned from this volume."""
    return VOLUMES.first(tx, VOLUMES.c.role.is_not(None), status="creating", source_volid=volume_id)


def create_image_volume(
    service: VolumeService, tx: Transaction, source: Volume, role: str, size_gib: int, image_id: str
) -> Volume | None:
    """Start to clone a volume for the service project, unless its pool has no space for that."""
    try:
        require_pool_space(service, tx, source.pool, size_gib)
    except NoValidHost:
        return None
    image_volume = Volume(
        project_id=SERVICE_PROJECT_ID,
        user_id=SERVICE_PROJECT_ID,
        status="creating",
        name=f"image-{image_id}",
        description=f"The {role} {image_id}.",
        metadata={},
        size=size_gib,
        type_id=VOLUME_TYPES.default(tx).id,
        zone=source.zone,
        pool=source.pool,
        role=role,
        source_volid=source.id,
        image_id=image_id,
    )
    return service.engine.create(tx, create_image_volume_operation, image_volume)


@operation(
    "volume.image_copy.v1",
    VOLUME_LIFECYCLE,
    during="creating",
    failed="error",
    undo=delete_volume_disk,
)
def create_image_volume_operation(job: VolumeJob) -> None:
    clone(job)
    settle(job, "available")


@step
def clone(job: VolumeJob) -> None:
    """Clone the source's disk in this pool, even if the source has since been rescheduled."""
    image_volume = job.current()
    assert image_volume.pool
    assert image_volume.source_volid
    with quiesce_volumes(job.service, [image_volume.source_volid]):
        source = locate_disk_in(job.service, image_volume.pool, image_volume.source_volid)
        locate_disk(job.service, image_volume).copy_from(source)
