"""Importing an image's data: what a client has staged, or a file on a web server."""

import time
from typing import Annotated

from msgspec import Meta, Struct

from skerry.core import events
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Unsupported, refuse_unsupported
from skerry.core.operations import Job, operation, step
from skerry.core.table import new_id
from skerry.image.images.incoming import IncomingData, require_formats
from skerry.image.images.lookup import get_own_image
from skerry.image.quotas.enforce import require_quota
from skerry.image.service import ImageService
from skerry.image.tables import IMAGE_LIFECYCLE, Image, Import


class Method(Struct):
    name: str
    uri: Annotated[str, Meta(max_length=4096)] | None = None


class ImportRequest(Struct):
    method: Method
    stores: Unsupported = None


def import_methods(service: ImageService) -> list[str]:
    return ["glance-direct", *(["web-download"] if service.settings.download_hosts else [])]


def import_image(ctx: Context[ImageService], image_id: str, request: ImportRequest) -> None:
    refuse_unsupported(request)
    service, tx, image, method = ctx.service, ctx.tx, get_own_image(ctx, image_id), request.method
    if method.name not in (methods := import_methods(service)):
        hint = " It needs image.download_hosts." if method.name == "web-download" else ""
        raise Invalid(f"The method '{method.name}' is not {' or '.join(methods)}.{hint}")
    needed = "uploading" if method.name == "glance-direct" else "queued"
    if image.status != needed:
        raise Conflict(f"Image {image.id} is {image.status}, and {method.name} needs it {needed}.")
    task = Import(new_id(), ctx.caller.user_id, tx.now, method.name, method.uri)
    if method.name == "glance-direct":  # The data was checked when it was staged.
        require_quota(service, tx, image.project_id, image_size_total=image.size or 0)
        IMAGE_LIFECYCLE.move(tx, image, "active", last_import=task)
        events.emit(tx, "image.import.end", image)
        return
    from skerry.image.images import web_download

    require_formats(image)
    web_download.require_allowed(service.settings.download_hosts, method.uri or "")
    service.dependents.require_none(tx, image, Change.REPLACE)
    require_quota(service, tx, image.project_id, image_count_uploading=1, image_size_total=1)
    service.engine.start(tx, import_image_operation, image, last_import=task)


@step
def download(job: Job[ImageService, Image]) -> None:
    from skerry.image.images import web_download

    service, image = job.service, job.current()
    assert image.last_import
    data, looked = IncomingData(service, image), time.monotonic()
    try:
        hosts = service.settings.download_hosts
        with web_download.opened(hosts, image.last_import.uri or "") as reply:
            length = reply.headers.get("Content-Length")
            with job.read() as (tx, _):
                data.admit(tx, int(length) if length else None)
            for chunk in reply.iter_raw():
                data.write(chunk)
                if time.monotonic() - looked > 1:  # Stop if the image has been deleted.
                    image, looked = job.current(), time.monotonic()
        attributes = data.inspect()
        with job.write() as (tx, image):
            data.publish(tx)
            IMAGE_LIFECYCLE.settle(tx, image, "active", **attributes)
    finally:
        data.discard()


@step
def delete_download(job: Job[ImageService, Image]) -> None:
    """A kill may have come between the file's rename and the commit."""
    job.service.path(job.current().id).unlink(missing_ok=True)


@operation(
    "image.import.v1", IMAGE_LIFECYCLE, during="importing", failed="queued", undo=delete_download
)
def import_image_operation(job: Job[ImageService, Image]) -> None:
    download(job)
