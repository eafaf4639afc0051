"""Deleting an image, with its members and its data on every node."""

from skerry.core import messages
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Forbidden
from skerry.core.operations import Job, operation, remove, step, stored_as
from skerry.image.images.lookup import get_own_image
from skerry.image.images.store import prune_other_nodes
from skerry.image.service import ImageService
from skerry.image.tables import IMAGE_LIFECYCLE, IMAGES, MEMBERS, Image

ImageJob = Job[ImageService, Image]


def delete_image(ctx: Context[ImageService], image_id: str) -> None:
    image = get_own_image(ctx, image_id)
    if image.protected:
        raise Forbidden(f"Image {image.id} is protected and cannot be deleted.")
    ctx.service.dependents.require_none(ctx.tx, image, Change.DELETE)
    ctx.service.engine.start(ctx.tx, delete_image_operation, image)


def delete_captured_image(
    service: ImageService, tx: Transaction, image_id: str, source_id: str
) -> None:
    """Delete an image that was captured from the server or the volume `source_id`.

    If it is protected or something else needs it, keep it and leave its owner a message.
    """
    if (image := IMAGES.first(tx, IMAGES.c.status != "pending_delete", id=image_id)) is None:
        return
    dependent = service.dependents.first(tx, image, Change.DELETE, besides=[source_id])
    if dependent or (image.protected and image.size is not None):
        text = f"The image was kept. {dependent.reason if dependent else 'It is protected.'}"
        messages.create(tx, "image.delete", IMAGES.noun, image, text)
    else:
        service.engine.start(tx, delete_image_operation, image)


@operation("image.delete.v1", IMAGE_LIFECYCLE, during="pending_delete", failed="killed")
def delete_image_operation(job: ImageJob) -> None:
    delete_data(job)
    remove(job)


@step
@stored_as("discard")
def delete_data(job: ImageJob) -> None:
    with job.write() as (tx, image):
        MEMBERS.delete_all(tx, image_id=image.id)
    job.service.path(image.id).unlink(missing_ok=True)
    prune_other_nodes(job.service)
