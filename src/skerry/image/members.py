"""The projects that an image is shared with. Each says whether it wants the image listed."""

from skerry.core.context import Context
from skerry.core.errors import Conflict, Forbidden, OverQuota
from skerry.image import images
from skerry.image.service import ImageService
from skerry.image.tables import MEMBERS, Image, Member

MAX_MEMBERS = 1000


def index(ctx: Context[ImageService], image_id: str) -> list[Member]:
    """A member sees only itself."""
    image = _shared(images.get(ctx.tx, ctx.caller, image_id))
    whose = {} if ctx.caller.may_access(image) else {"project_id": ctx.caller.project_id}
    return MEMBERS.all(ctx.tx, image_id=image.id, **whose)


def get(ctx: Context[ImageService], image_id: str, project_id: str) -> Member:
    for member in index(ctx, image_id):
        if member.project_id == project_id:
            return member
    raise MEMBERS.not_found(project_id)


def add(ctx: Context[ImageService], image_id: str, project_id: str) -> Member:
    image = _shared(images.get_own(ctx, image_id))
    if MEMBERS.first(ctx.tx, image_id=image.id, project_id=project_id):
        raise Conflict(f"Image {image.id} is already shared with project {project_id}.")
    if MEMBERS.count(ctx.tx, image_id=image.id) >= MAX_MEMBERS:
        raise OverQuota(f"An image can have at most {MAX_MEMBERS} members.")
    return MEMBERS.insert(ctx.tx, Member(image_id=image.id, project_id=project_id))


def answer(ctx: Context[ImageService], image_id: str, project_id: str, status: str) -> Member:
    member = get(ctx, image_id, project_id)
    if not ctx.caller.may_access(member):
        raise Forbidden("Only the member itself may accept or reject an image.")
    return MEMBERS.update(ctx.tx, member, status=status)


def remove(ctx: Context[ImageService], image_id: str, project_id: str) -> None:
    MEMBERS.delete(ctx.tx, get(ctx, images.get_own(ctx, image_id).id, project_id))


def _shared(image: Image) -> Image:
    if image.visibility != "shared":
        raise Forbidden(f"Only a shared image has members, and {image.id} is {image.visibility}.")
    return image
