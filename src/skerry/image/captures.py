"""Images whose data an operation makes on this machine, from a server's disk or a volume."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from skerry.core import events, files, messages
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Conflict
from skerry.core.fields import Json
from skerry.host import disk_images
from skerry.image import operations
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, LIFECYCLE, Image


def store(service: ImageService, image_id: str, write: Callable[[Path], str]) -> None:
    """Give a queued image its data. `write` fills a file and returns its `disk_format`.

    It is safe to repeat, and a failure leaves the image queued.
    """
    with service.db.write() as tx:
        if (image := IMAGES.find(tx, image_id)) and image.size is not None:
            return
        LIFECYCLE.move(tx, _still(tx, image_id, "queued"), "saving", node=service.cluster.name)
    partial = files.partial_of(path := service.path(image_id))
    try:
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(mode=0o600)
        facts = _describe(partial, write(partial))
        files.sync(partial)  # Now, so that the write lock is not held through it.
        with service.db.write() as tx:
            image = _still(tx, image_id, "saving")
            files.publish(partial, path)
            events.emit(tx, "image.upload.end", LIFECYCLE.move(tx, image, "active", **facts))
    except BaseException:
        partial.unlink(missing_ok=True)
        with service.db.write() as tx:
            if image := IMAGES.first(tx, id=image_id, status="saving"):
                path.unlink(missing_ok=True)
                LIFECYCLE.move(tx, image, "queued")
        raise


def discard(service: ImageService, tx: Transaction, image_id: str, maker_id: str) -> None:
    """Delete an image that was made of a server or a volume, unless it has found another use."""
    if (image := IMAGES.first(tx, IMAGES.c.status != "pending_delete", id=image_id)) is None:
        return
    dependent = service.dependents.first(tx, image, Change.DELETE, besides=[maker_id])
    if dependent or (image.protected and image.size is not None):
        text = f"The image was kept. {dependent.reason if dependent else 'It is protected.'}"
        messages.leave(tx, "image.delete", IMAGES.noun, image, text)
    else:
        service.engine.start(tx, operations.delete, image)


def _still(tx: Transaction, image_id: str, status: str) -> Image:
    if (image := IMAGES.first(tx, id=image_id, status=status)) is None:
        raise Conflict(f"Image {image_id} was deleted or written to while it was being made.")
    return image


def _describe(path: Path, disk_format: str) -> Json:
    md5, sha512 = hashlib.md5(usedforsecurity=False), hashlib.sha512()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            md5.update(chunk)
            sha512.update(chunk)
    return {
        "disk_format": disk_format,
        "size": path.stat().st_size,
        "virtual_size": disk_images.inspect(path, disk_format),
        "md5": md5.hexdigest(),
        "sha512": sha512.hexdigest(),
    }
