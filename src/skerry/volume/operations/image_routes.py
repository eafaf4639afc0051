"""The four ways from an image to a volume, quickest first. The volume records which one it took."""

import logging
import shutil
from pathlib import Path
from typing import NamedTuple

from skerry.core import files
from skerry.core.errors import DriverError, Invalid
from skerry.core.fields import whole_gib
from skerry.host import reflinks
from skerry.host.disk_images import DiskImage
from skerry.image import copies as image_copies
from skerry.storage.pools import backend_name
from skerry.volume.located import Located, closed_to_new_users, locate
from skerry.volume.operations import image_cache
from skerry.volume.operations.steps import VolumeJob, staged_image
from skerry.volume.tables import CACHED_IMAGE, HELD_IMAGE, VOLUMES, Volume

log = logging.getLogger(__name__)

BY_DRIVER, FROM_IMAGE_VOLUME, FROM_CACHE, BY_CONVERSION = "driver", "volume", "cache", "conversion"


class Route(NamedTuple):
    name: str
    copy_id: str | None = None  # Of the service project's volume that was cloned.


def build(job: VolumeJob, at: Located) -> Route:
    """Leave a disk that starts with the image, and may be smaller than the volume."""
    has_run = job.current().image_route == BY_CONVERSION
    route = Route(BY_CONVERSION) if has_run else _take_first_route(job, at)
    if route.name == BY_CONVERSION:
        # The entry is cloned from this disk, so it must be whole before anyone can write here.
        job.wait_for(lambda tx: VOLUMES.first(tx, *image_cache.being_copied(job.id)))
        image_cache.trim(job.service)
    return route


def _take_first_route(job: VolumeJob, at: Located) -> Route:
    with job.read() as (tx, volume):
        assert volume.image_id
        size = whole_gib(image_copies.usable(tx, volume.image_id).virtual_size or 0)
        copies = image_cache.copies(tx, volume)
    image = image_copies.on(job.service.images, at.backend.node, volume.image_id)
    has_own_file = all(copy.role != HELD_IMAGE for copy in copies)
    if has_own_file and at.driver.clone_image(at.disk, image):
        return Route(BY_DRIVER)
    if (holder := image_cache.near(volume, copies, HELD_IMAGE)) and _clone(job, at, holder):
        return Route(FROM_IMAGE_VOLUME, holder.id)
    if not job.service.settings.image_cache.enabled:
        return _convert(job, at, image, size)
    if (entry := image_cache.near(volume, copies, CACHED_IMAGE)) is None:
        # Of those who find no entry, one converts and the others wait for its entry.
        turn = f"image {volume.image_id} on {backend_name(volume.pool or '')}"
        with job.service.engine.locks.hold(turn):
            with job.read() as (tx, _):
                entry = image_cache.entry_for(tx, volume)
            if entry is None:
                return _convert(job, at, image, size)
    if _clone(job, at, entry):
        return Route(FROM_CACHE, entry.id)
    image_cache.evict(job.service, entry.id)
    return _convert(job, at, image, size)


def _clone(job: VolumeJob, at: Located, copy: Volume) -> bool:
    """Clone one of the service project's volumes once it is whole, and say whether that worked."""
    if copy.status == "creating":
        job.wait_for(lambda tx: VOLUMES.first(tx, id=copy.id, status="creating"))
    try:
        at.copy_from(locate(job.service, copy))
    except (DriverError, OSError) as error:
        log.warning("Could not clone the %s in volume %s: %s", copy.role, copy.id, error)
        return False
    return True


def _convert(job: VolumeJob, at: Located, image: DiskImage, size_gib: int) -> Route:
    try:
        is_here = at.backend.node == job.service.cluster.name  # A second attempt may not be.
        staged = _stage(image.path, staged_image(job)) if is_here else image.path
        with closed_to_new_users(job.service, job.id):  # Its status may be reset meanwhile.
            at.driver.create(at.disk, size_gib)
            at.driver.write_image(at.disk, image._replace(path=staged))
    finally:
        files.remove(staged_image(job))
    with job.write() as (tx, volume):
        image_cache.add(job.service, tx, volume, size_gib)
        VOLUMES.update(tx, volume, image_route=BY_CONVERSION)
    return Route(BY_CONVERSION)


def _stage(image: Path, staged: Path) -> Path:
    """Give the conversion a file of its own, which deleting the image cannot take away."""
    staged.parent.mkdir(parents=True, exist_ok=True)
    staged.unlink(missing_ok=True)
    needed, free = reflinks.allocated(image), shutil.disk_usage(staged.parent).free
    if needed > free:
        raise Invalid(
            f"There is no room to convert the image: it takes {needed >> 20} MiB, "
            f"and image_conversion_dir has {free >> 20} free."
        )
    try:
        staged.hardlink_to(image.resolve())
    except OSError:  # It is on another file system.
        staged.touch(mode=0o600)
        reflinks.copy_sparsely(image, staged)
    return staged
