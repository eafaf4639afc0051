"""Listing, adding, updating and removing an image's members."""

from typing import Literal

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Conflict, Forbidden, OverQuota
from skerry.core.fields import Name
from skerry.image.images.lookup import get_image, get_own_image
from skerry.image.service import ImageService
from skerry.image.tables import MEMBERS, Image, Member

MAX_MEMBERS = 1000


class NewMember(Struct):
    member: Name


class MemberStatus(Struct):
    status: Literal["accepted", "pending", "rejected"]


def list_members(ctx: Context[ImageService], image_id: str) -> list[Member]:
    """Return every member to the image's owner, and to a member only itself."""
    image = _require_shared(get_image(ctx.tx, ctx.caller, image_id))
    only_own = {} if ctx.caller.may_access(image) else {"project_id": ctx.caller.project_id}
    return MEMBERS.all(ctx.tx, image_id=image.id, **only_own)


def get_member(ctx: Context[ImageService], image_id: str, project_id: str) -> Member:
    for member in list_members(ctx, image_id):
        if member.project_id == project_id:
            return member
    raise MEMBERS.not_found(project_id)


def create_member(ctx: Context[ImageService], image_id: str, project_id: str) -> Member:
    image = _require_shared(get_own_image(ctx, image_id))
    if MEMBERS.first(ctx.tx, image_id=image.id, project_id=project_id):
        raise Conflict(f"Image {image.id} is already shared with project {project_id}.")
    if MEMBERS.count(ctx.tx, image_id=image.id) >= MAX_MEMBERS:
        raise OverQuota(f"An image can have at most {MAX_MEMBERS} members.")
    return MEMBERS.insert(ctx.tx, Member(image_id=image.id, project_id=project_id))


def update_member(
    ctx: Context[ImageService], image_id: str, project_id: str, status: str
) -> Member:
    member = get_member(ctx, image_id, project_id)
    if not ctx.caller.may_access(member):
        raise Forbidden("Only the member itself may accept or reject an image.")
    return MEMBERS.update(ctx.tx, member, status=status)


def delete_member(ctx: Context[ImageService], image_id: str, project_id: str) -> None:
    MEMBERS.delete(ctx.tx, get_member(ctx, get_own_image(ctx, image_id).id, project_id))


def _require_shared(image: Image) -> Image:
    if image.visibility != "shared":
        raise Forbidden(f"Only a shared image has members, and {image.id} is {image.visibility}.")
    return image
