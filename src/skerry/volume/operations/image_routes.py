"""The four ways from an image to a volume, quickest first. The volume records which one it took."""

import logging
import shutil
from contextlib import nullcontext
from pathlib import Path

from skerry.core import files
from skerry.core.errors import DriverError, Invalid
from skerry.core.fields import whole_gib
from skerry.host import reflinks
from skerry.host.disk_images import DiskImage
from skerry.image import images
from skerry.image.tables import IMAGES
from skerry.storage.pools import backend_name
from skerry.volume.located import Located, locate
from skerry.volume.operations import image_cache
from skerry.volume.operations.steps import VolumeJob, staged_image
from skerry.volume.tables import CACHED_IMAGE, HELD_IMAGE, VOLUMES, Volume

log = logging.getLogger(__name__)

BY_DRIVER, FROM_IMAGE_VOLUME, FROM_CACHE, BY_CONVERSION = "driver", "volume", "cache", "conversion"


def build(job: VolumeJob, at: Located) -> None:
    """Leave a disk that starts with the image, and may be smaller than the volume."""
    if (job.current().image_route or _take_first_route(job, at)) == BY_CONVERSION:
        # The entry is cloned from this disk, so it must be whole before anyone can write here.
        job.db.wait_until(lambda tx: not VOLUMES.first(tx, *image_cache.being_copied(job.id)))
        image_cache.trim(job.service)


def _take_first_route(job: VolumeJob, at: Located) -> str:
    with job.read() as (tx, volume):
        assert volume.image_id
        image = images.data(job.service.images, tx, volume.image_id)
        size = whole_gib(IMAGES.get(tx, volume.image_id).virtual_size or 0)
        is_held = bool(image_cache.copies(tx, volume, HELD_IMAGE))
    if not is_held and at.driver.clone_image(at.disk, image):
        return _record(job, BY_DRIVER)
    if is_held and _clone(job, at, HELD_IMAGE):
        return _record(job, FROM_IMAGE_VOLUME)
    is_cached = job.service.settings.image_cache.enabled
    # Of those who find no entry, one converts and the others wait for its entry.
    turn = f"image {volume.image_id} on {backend_name(volume.pool or '')}"
    with job.service.engine.locks.hold(turn) if is_cached else nullcontext():
        if not (is_cached and _near(job, CACHED_IMAGE)):
            return _convert(job, at, image, size)
    if entry := _clone(job, at, CACHED_IMAGE):
        return _record(job, FROM_CACHE, entry)
    return _convert(job, at, image, size)


def _clone(job: VolumeJob, at: Located, role: str) -> Volume | None:
    """Clone this back end's copy of the image, and return the copy if that worked."""
    if found := _near(job, role):
        copy_id = found.id
        job.db.wait_until(lambda tx: not VOLUMES.first(tx, id=copy_id, status="creating"))
    if (copy := _near(job, role)) is None or copy.status != "available":
        return None
    try:
        at.copy_from(locate(job.service, copy))
    except (DriverError, OSError) as error:
        log.warning("Could not clone the %s in volume %s: %s", role, copy.id, error)
        if role == CACHED_IMAGE:
            image_cache.evict(job.service, copy.id)
        return None
    return copy


def _near(job: VolumeJob, role: str) -> Volume | None:
    with job.read() as (tx, volume):
        return image_cache.copy_near(tx, volume, role)


def _convert(job: VolumeJob, at: Located, image: DiskImage, size_gib: int) -> str:
    try:
        staged = _stage(image.path, staged_image(job))
        at.driver.create(at.disk, size_gib)
        at.driver.write_image(at.disk, image._replace(path=staged))
    finally:
        files.remove(staged_image(job))
    with job.write() as (tx, volume):
        image_cache.add(job.service, tx, volume, size_gib)
        VOLUMES.update(tx, volume, image_route=BY_CONVERSION)
    return BY_CONVERSION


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


def _record(job: VolumeJob, route: str, entry: Volume | None = None) -> str:
    with job.write() as (tx, volume):
        VOLUMES.update(tx, volume, image_route=route)
        if entry and (entry := VOLUMES.find(tx, entry.id)):
            VOLUMES.update(tx, entry)  # Its `updated_at` is when it was last used.
    return route
