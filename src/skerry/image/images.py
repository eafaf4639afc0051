import uuid
from typing import Annotated, Literal

import sqlalchemy as sa
from msgspec import Meta, Struct, structs

from skerry.core import events
from skerry.core.context import Caller, Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Forbidden, Invalid, as_invalid
from skerry.core.fields import GIB, Count, Json, Name, Text
from skerry.core.table import Condition, Owned, Record
from skerry.host import disk_images
from skerry.image import operations
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, MEMBERS, SPENT_IDS, Image

READ_ONLY = (
    *("status", "size", "virtual_size", "checksum", "os_hash_algo", "os_hash_value"),
    *("created_at", "updated_at", "self", "file", "schema"),
)
_RESERVED = ("locations", "direct_url", "stores", "deleted", "deleted_at")

Properties = Annotated[dict[Name, Annotated[str, Meta(max_length=65535)]], Meta(max_length=128)]


class NewImage(Struct):
    id: uuid.UUID | None = None
    name: Text | None = None
    owner: Text | None = None
    visibility: Literal["public", "community", "shared", "private"] = "shared"
    protected: bool = False
    os_hidden: bool = False
    disk_format: str | None = None
    container_format: Literal["bare"] | None = None
    min_disk: Count = 0
    min_ram: Count = 0
    tags: Annotated[list[Text], Meta(max_length=128)] = []


def visible(caller: Caller, *, community: bool = True, member_status: str = "all") -> Condition:
    """Anyone may use a community image, and a member a shared one, but lists may leave them out."""
    for_all = IMAGES.c.visibility.in_(["public", "community"] if community else ["public"])
    answered = {} if member_status == "all" else {"status": member_status}
    offered = MEMBERS.select(project_id=caller.project_id, **answered)
    shared = IMAGES.c.id.in_(offered.with_only_columns(MEMBERS.c.image_id))
    shown = caller.scope(IMAGES, all_projects=True) | for_all
    shown |= (IMAGES.c.visibility == "shared") & shared
    return sa.and_(shown, IMAGES.c.status != "pending_delete")


def require_writable(name: str) -> None:
    if name in READ_ONLY or name in _RESERVED or name.startswith("os_glance"):
        raise Forbidden(f"The attribute '{name}' is read-only.")


def require_allowed(caller: Caller, fields: Json) -> None:
    """Check the attributes that a request sets."""
    if fields.get("visibility") == "public":
        caller.require_admin("make an image public")
    if (disk_format := fields.get("disk_format")) not in (None, *disk_images.FORMATS):
        known = ", ".join(disk_images.FORMATS)
        raise Invalid(f"'disk_format' must be one of {known}, not '{disk_format}'.")


def get(tx: Transaction, caller: Caller, image_id: str) -> Image:
    if (image := IMAGES.first(tx, visible(caller), id=image_id)) is None:
        raise IMAGES.not_found(image_id)
    return image


def get_own(ctx: Context[ImageService], image_id: str) -> Image:
    image = get(ctx.tx, ctx.caller, image_id)
    if not ctx.caller.may_access(image):
        raise Forbidden(f"Image {image.id} belongs to another project.")
    return image


def create(ctx: Context[ImageService], new: NewImage, properties: dict[str, str]) -> Image:
    require_allowed(ctx.caller, structs.asdict(new))
    image = Image(
        id=str(new.id or uuid.uuid4()),
        project_id=ctx.caller.owner_for(new.owner),
        status="queued",
        name=new.name,
        visibility=new.visibility,
        protected=new.protected,
        os_hidden=new.os_hidden,
        disk_format=new.disk_format,
        container_format=new.container_format,
        min_disk=new.min_disk,
        min_ram=new.min_ram,
        tags=sorted(set(new.tags)),
        properties=properties,
    )
    if SPENT_IDS.find(ctx.tx, image.id):
        raise Conflict(f"The id {image.id} has already been used for an image.")
    SPENT_IDS.insert(ctx.tx, Record(id=image.id))
    events.emit(ctx.tx, "image.create.end", image)
    return IMAGES.insert(ctx.tx, image)


def delete(ctx: Context[ImageService], image_id: str) -> None:
    image = get_own(ctx, image_id)
    if image.protected:
        raise Forbidden(f"Image {image.id} is protected and cannot be deleted.")
    ctx.service.dependents.require_none(ctx.tx, image, Change.DELETE)
    ctx.service.engine.start(ctx.tx, operations.delete, image)


def require_open_to(ctx: Context[object], resource: Owned, image_id: str) -> None:
    """An administrator may give a tenant an image of their own, but not another tenant's."""
    image = IMAGES.find(ctx.tx, image_id)
    if image and ctx.caller.is_admin and image.project_id != ctx.caller.project_id:
        with as_invalid(), ctx.as_owner(resource) as owner:
            get(ctx.tx, owner.caller, image_id)


def source(tx: Transaction, caller: Caller, image_id: str, size_gib: int) -> Image:
    """Return an image that a disk of this size can be made from. Size 0 stands for any."""
    with as_invalid():
        image = get(tx, caller, image_id)
    if image.status != "active":
        raise Invalid(f"Image {image.id} is {image.status}, and must be active.")
    needed = max(image.min_disk, -(-(image.virtual_size or 0) // GIB))
    if 0 < size_gib < needed:
        raise Invalid(f"Image {image.id} needs a disk of {needed} GiB, and this is {size_gib} GiB.")
    return image
