"""Uploading an image's data, or staging it for an import.

This is not a durable operation, because the request has not been acknowledged while it runs. An
upload that breaks off, for whatever reason, leaves the image `queued` and leaves no file.
"""

from skerry.core import events, files
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Conflict
from skerry.image.images.incoming import IncomingData
from skerry.image.quotas.enforce import require_quota
from skerry.image.service import ImageService
from skerry.image.tables import IMAGE_LIFECYCLE, IMAGES, Image


class Upload:
    """Receives the body of one request as it arrives."""

    def __init__(
        self, ctx: Context[ImageService], image: Image, declared_size: int | None, *, stage: bool
    ):
        service, limit = ctx.service, "image_stage_total" if stage else "image_size_total"
        self._service, self._id, self._stage = service, image.id, stage
        self._data = IncomingData(service, image, limit)
        service.dependents.require_none(ctx.tx, image, Change.REPLACE)
        IMAGE_LIFECYCLE.require(image, "saving")
        require_quota(service, ctx.tx, image.project_id, image_count_uploading=1)
        self._data.admit(ctx.tx, declared_size)
        IMAGE_LIFECYCLE.move(ctx.tx, image, "saving", node=service.cluster.name, last_import=None)

    def write(self, chunk: bytes) -> None:
        self._data.write(chunk)

    def finish(self) -> None:
        attributes = self._data.inspect()
        with self._service.db.write() as tx:
            if (image := IMAGES.first(tx, id=self._id, status="saving")) is None:
                raise Conflict(f"Image {self._id} was deleted during the upload.")
            self._data.publish(tx)
            IMAGE_LIFECYCLE.move(tx, image, "uploading" if self._stage else "active", **attributes)
            events.emit(tx, "image.stage.end" if self._stage else "image.upload.end", image)

    def abort(self) -> None:
        discard_partial_data(self._service, self._id)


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
