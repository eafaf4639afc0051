"""Uploading an image's data.

This is not a durable operation, because the request has not been acknowledged while it runs. An
upload that breaks off, for whatever reason, leaves the image `queued` and leaves no file.
"""

import hashlib
import shutil

from skerry.core import events, files
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid, TooLarge
from skerry.core.fields import GIB
from skerry.host import disk_images
from skerry.host.machine import nearest_existing
from skerry.image.service import ImageService
from skerry.image.tables import IMAGE_LIFECYCLE, IMAGES, Image


class Upload:
    """Receives the body of one request as it arrives."""

    def __init__(self, ctx: Context[ImageService], image: Image, declared_size: int | None):
        if image.disk_format is None or image.container_format is None:
            raise Invalid("An image needs disk_format and container_format before its data.")
        ctx.service.dependents.require_none(ctx.tx, image, Change.REPLACE)
        self._service = ctx.service
        self._format = image.disk_format
        self._declared_size = declared_size
        self._require_within_limit(declared_size or 0)
        self._require_free_space(declared_size or 0)
        self._image = IMAGE_LIFECYCLE.move(ctx.tx, image, "saving", node=ctx.service.cluster.name)
        self._md5 = hashlib.md5(usedforsecurity=False)
        self._sha512 = hashlib.sha512()
        self._size = 0
        self._path = ctx.service.path(image.id)
        self._partial = files.partial_of(self._path)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._partial.touch(mode=0o600)

    def write(self, chunk: bytes) -> None:
        self._size += len(chunk)
        self._require_within_limit(self._size)
        self._require_free_space(len(chunk))
        self._md5.update(chunk)
        self._sha512.update(chunk)
        with self._partial.open("ab") as file:
            file.write(chunk)

    def finish(self) -> None:
        if self._declared_size not in (None, self._size):
            raise Invalid(f"{self._size} bytes arrived, but {self._declared_size} were declared.")
        virtual_size = disk_images.inspect(self._partial, self._format)
        self._require_within_limit(virtual_size)
        files.sync(self._partial)  # This is slow, so it is done before the write lock is taken.
        with self._service.db.write() as tx:
            if (image := IMAGES.first(tx, id=self._image.id, status="saving")) is None:
                raise Conflict(f"Image {self._image.id} was deleted during the upload.")
            files.publish(self._partial, self._path)
            IMAGE_LIFECYCLE.move(
                tx,
                image,
                "active",
                size=self._size,
                virtual_size=virtual_size,
                md5=self._md5.hexdigest(),
                sha512=self._sha512.hexdigest(),
            )
            events.emit(tx, "image.upload.end", image)

    def abort(self) -> None:
        discard_partial_data(self._service, self._image.id)

    def _require_free_space(self, size: int) -> None:
        directory = nearest_existing(self._service.directory)
        is_on_reserve = self._service.cluster.machine.is_on_reserve(directory)
        if is_on_reserve or size > shutil.disk_usage(directory).free:
            raise TooLarge("The disk that holds the images has no room for this one.")

    def _require_within_limit(self, size: int) -> None:
        limit = self._service.settings.max_size_gib
        if size > limit * GIB:
            raise TooLarge(f"The image is larger than the limit of {limit} GiB.")


def discard_partial_data(service: ImageService, image_id: str) -> None:
    """Delete what a failed upload or capture has written, and make the image `queued` again."""
    path = service.path(image_id)
    files.partial_of(path).unlink(missing_ok=True)
    with service.db.write() as tx:
        if image := IMAGES.first(tx, id=image_id, status="saving"):
            path.unlink(missing_ok=True)
            IMAGE_LIFECYCLE.move(tx, image, "queued")


def abort_interrupted_uploads(service: ImageService) -> None:
    """Undo the uploads that the last run of Skerry was receiving."""
    for path in files.children(service.directory):
        if path.suffix:
            path.unlink()
    with service.db.write() as tx:
        for image in IMAGES.all(tx, status="saving", node=service.cluster.name):
            service.path(image.id).unlink(missing_ok=True)
            IMAGE_LIFECYCLE.move(tx, image, "queued")
