"""Deactivating an image, which withholds its data, and reactivating it."""

from skerry.core import events
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden
from skerry.image.images.lookup import get_own_image
from skerry.image.service import ImageService
from skerry.image.tables import IMAGE_LIFECYCLE, Image


def deactivate_image(ctx: Context[ImageService], image_id: str) -> None:
    _set_status(ctx.tx, get_own_image(ctx, image_id), "deactivated")


def reactivate_image(ctx: Context[ImageService], image_id: str) -> None:
    _set_status(ctx.tx, get_own_image(ctx, image_id), "active")


def _set_status(tx: Transaction, image: Image, status: str) -> None:
    if image.status not in ("active", "deactivated"):
        raise Forbidden(f"Image {image.id} is {image.status}, so it has no data to withhold.")
    if image.status != status:
        events.emit(tx, "image.update.end", IMAGE_LIFECYCLE.move(tx, image, status))
