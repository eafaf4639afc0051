"""Capturing a server's disk or a volume as an image's data, within an operation on this node."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from skerry.core import events, files
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.core.fields import GIB, Json
from skerry.host import disk_images
from skerry.image.images.upload import discard_partial_data
from skerry.image.quotas.enforce import require_quota
from skerry.image.service import ImageService
from skerry.image.tables import IMAGE_LIFECYCLE, IMAGES, Image


def capture_image(
    service: ImageService, image_id: str, write: Callable[[Path], str], size_gib: int = 0
) -> None:
    """Give a queued image its data. `write` fills a file and returns its `disk_format`.

    `size_gib` is the disk's size, where its file may not tell. It is safe to repeat, and a failure
    leaves the image queued.
    """
    with service.db.write() as tx:
        if (image := IMAGES.find(tx, image_id)) and image.size is not None:
            return
        image = _get_in_status(tx, image_id, "queued")
        # Its size is not known yet, so one capture may pass the limit.
        require_quota(service, tx, image.project_id, image_size_total=1)
        IMAGE_LIFECYCLE.move(tx, image, "saving", node=service.cluster.name)
    partial = files.partial_of(path := service.path(image_id))
    try:
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(mode=0o600)
        attributes = _inspect(partial, write(partial), size_gib)
        files.sync(partial)  # This is slow, so it is done before the write lock is taken.
        with service.db.write() as tx:
            image = _get_in_status(tx, image_id, "saving")
            files.publish(partial, path)
            image = IMAGE_LIFECYCLE.move(tx, image, "active", **attributes)
            events.emit(tx, "image.upload.end", image)
    except BaseException:
        discard_partial_data(service, image_id)
        raise


def _get_in_status(tx: Transaction, image_id: str, status: str) -> Image:
    if (image := IMAGES.first(tx, id=image_id, status=status)) is None:
        raise Conflict(f"Image {image_id} was deleted or written to while it was being made.")
    return image


def _inspect(path: Path, disk_format: str, size_gib: int) -> Json:
    md5, sha512 = hashlib.md5(usedforsecurity=False), hashlib.sha512()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            md5.update(chunk)
            sha512.update(chunk)
    return {
        "disk_format": disk_format,
        "size": path.stat().st_size,
        "virtual_size": max(disk_images.inspect(path, disk_format), size_gib * GIB),
        "md5": md5.hexdigest(),
        "sha512": sha512.hexdigest(),
    }
