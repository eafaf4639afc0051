"""Copying an image to a volume, by the first of four methods that applies.

From the quickest: the driver clones the image's file; the volume that stores the image is cloned;
an entry of the image cache is cloned; the image is converted. The volume's `image_route` records
which it was. An encrypted volume is always made by conversion, and adds nothing to the cache.
"""

import logging
import shutil
from pathlib import Path
from typing import NamedTuple

from skerry.core import files
from skerry.core.errors import DriverError, Invalid
from skerry.core.fields import whole_gib
from skerry.host import reflinks
from skerry.host.disk_images import DiskImage
from skerry.image.images.lookup import get_active_image
from skerry.image.images.store import fetch_image
from skerry.storage.pools import backend_name
from skerry.volume.disks import DiskLocation, locate_disk
from skerry.volume.jobs import VolumeJob
from skerry.volume.quiesce import block_opening
from skerry.volume.tables import CACHED_IMAGE, STORED_IMAGE, VOLUMES, Volume
from skerry.volume.volumes.image_cache import (
    add_cache_entry,
    evict_cache_entry,
    find_cache_entry,
    trim_image_cache,
)
from skerry.volume.volumes.image_volumes import (
    find_on_same_backend,
    find_unfinished_clone,
    list_image_volumes,
)
from skerry.volume.volumes.steps import staged_image_path

log = logging.getLogger(__name__)

BY_DRIVER = "driver"
FROM_IMAGE_VOLUME = "volume"
FROM_CACHE = "cache"
BY_CONVERSION = "conversion"


class CopyResult(NamedTuple):
    method: str
    image_volume_id: str | None = None  # The volume that was cloned, if any.


def copy_image_to_volume(job: VolumeJob, target: DiskLocation) -> CopyResult:
    """Make a disk that holds the image. It may still be smaller than the volume."""
    is_converted = job.current().image_route == BY_CONVERSION  # By an earlier run of this step.
    result = CopyResult(BY_CONVERSION) if is_converted else _copy_by_quickest_method(job, target)
    if result.method == BY_CONVERSION:
        # The new cache entry is cloned from this disk, so nobody may write here until it is done.
        job.wait_for(lambda tx: find_unfinished_clone(tx, job.id))
        trim_image_cache(job.service)
    return result


def _copy_by_quickest_method(job: VolumeJob, target: DiskLocation) -> CopyResult:
    with job.read() as (tx, volume):
        assert volume.image_id
        size = whole_gib(get_active_image(tx, volume.image_id).virtual_size or 0)
        image_volumes = list_image_volumes(tx, volume)
    image = fetch_image(job.service.images, target.backend.node, volume.image_id)
    if volume.encryption_key:
        return _convert(job, target, image, size)
    has_own_file = all(each.role != STORED_IMAGE for each in image_volumes)
    if has_own_file and target.driver.clone_image(target.disk, image):
        return CopyResult(BY_DRIVER)
    stored = find_on_same_backend(volume, image_volumes, STORED_IMAGE)
    if stored and _try_clone(job, target, stored):
        return CopyResult(FROM_IMAGE_VOLUME, stored.id)
    if not job.service.settings.image_cache.enabled:
        return _convert(job, target, image, size)
    if (entry := find_on_same_backend(volume, image_volumes, CACHED_IMAGE)) is None:
        # When several volumes find no entry, one converts and the others wait for its entry.
        lock_name = f"image {volume.image_id} on {backend_name(volume.pool or '')}"
        with job.service.engine.locks.hold(lock_name):
            with job.read() as (tx, _):
                entry = find_cache_entry(tx, volume)
            if entry is None:
                return _convert(job, target, image, size)
    if _try_clone(job, target, entry):
        return CopyResult(FROM_CACHE, entry.id)
    evict_cache_entry(job.service, entry.id)
    return _convert(job, target, image, size)


def _try_clone(job: VolumeJob, target: DiskLocation, source: Volume) -> bool:
    """Clone an image volume once it is complete, and return whether that worked."""
    if source.status == "creating":
        job.wait_for(lambda tx: VOLUMES.first(tx, id=source.id, status="creating"))
    try:
        target.copy_from(locate_disk(job.service, source))
    except (DriverError, OSError) as error:
        log.warning("Could not clone the %s in volume %s: %s", source.role, source.id, error)
        return False
    return True


def _convert(job: VolumeJob, target: DiskLocation, image: DiskImage, size_gib: int) -> CopyResult:
    try:
        # After a reschedule, the pool may be on another node than the one that runs this step.
        is_local = target.backend.node == job.service.cluster.name
        staged = _stage(image.path, staged_image_path(job)) if is_local else image.path
        with block_opening(job.service, job.id):  # The volume may be reset and attached meanwhile.
            target.driver.create(target.disk, size_gib)
            target.driver.write_image(target.disk, image._replace(path=staged))
    finally:
        files.remove(staged_image_path(job))
    with job.write() as (tx, volume):
        if not volume.encryption_key:
            add_cache_entry(job.service, tx, volume, size_gib)
        VOLUMES.update(tx, volume, image_route=BY_CONVERSION)
    return CopyResult(BY_CONVERSION)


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
