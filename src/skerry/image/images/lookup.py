"""Finding an image, and deciding who may see it, change it or make a disk from it."""

import sqlalchemy as sa

from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.errors import Forbidden, Invalid, as_invalid
from skerry.core.fields import GIB
from skerry.core.table import Condition, Owned
from skerry.core.visibility import Visibility
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, MEMBERS, Image


def visible_to(caller: Caller, *, community: bool = True, member_status: str = "all") -> Condition:
    """Select the images that a caller may use.

    That includes every community image, and every image shared with the caller's project. A list
    leaves some of those out, by `community` and `member_status`.
    """
    for_all = IMAGES.c.visibility == "public"
    if community:
        for_all |= IMAGES.c.visibility == "community"
    with_status = {} if member_status == "all" else {"status": member_status}
    memberships = MEMBERS.select(project_id=caller.project_id, **with_status)
    is_member = IMAGES.c.id.in_(memberships.with_only_columns(MEMBERS.c.image_id))
    visible = caller.scope(IMAGES, all_projects=True) | for_all
    visible |= (IMAGES.c.visibility == "shared") & is_member
    return sa.and_(visible, IMAGES.c.status != "pending_delete")


_VISIBLE = Visibility(IMAGES, visible_to)


def get_image(tx: Transaction, caller: Caller, image_id: str) -> Image:
    return _VISIBLE.get(tx, caller, image_id)


def get_own_image(ctx: Context[ImageService], image_id: str) -> Image:
    """Return an image that the caller may change."""
    image = get_image(ctx.tx, ctx.caller, image_id)
    if not ctx.caller.may_access(image):
        raise Forbidden(f"Image {image.id} belongs to another project.")
    return image


def get_source_image(tx: Transaction, caller: Caller, image_id: str, size_gib: int) -> Image:
    """Return an image that a disk of this size can be made from. A size of 0 is not checked."""
    with as_invalid():
        image = get_image(tx, caller, image_id)
    if image.status != "active":
        raise Invalid(f"Image {image.id} is {image.status}, and must be active.")
    needed = max(image.min_disk, -(-(image.virtual_size or 0) // GIB))
    if 0 < size_gib < needed:
        raise Invalid(f"Image {image.id} needs a disk of {needed} GiB, and this is {size_gib} GiB.")
    return image


def get_active_image(tx: Transaction, image_id: str) -> Image:
    """Return the image that an operation is to copy, if it is still active."""
    if (image := IMAGES.first(tx, id=image_id, status="active")) is None:
        raise Invalid(f"Image {image_id} was deleted or deactivated before it could be copied.")
    return image


def require_visible_to_owner(ctx: Context[object], resource: Owned, image_id: str) -> None:
    """Keep an administrator from writing one tenant's private image to another's resource.

    An image of the administrator's own project is allowed.
    """
    image = IMAGES.find(ctx.tx, image_id)
    if image and ctx.caller.is_admin and image.project_id != ctx.caller.project_id:
        with as_invalid(), ctx.as_owner(resource) as owner:
            get_image(ctx.tx, owner.caller, image_id)
