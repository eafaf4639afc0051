"""The attributes that a request may give an image, and who may set them."""

import uuid
from typing import Annotated, Literal

from msgspec import Meta, Struct

from skerry.core.context import Caller
from skerry.core.errors import Forbidden, Invalid
from skerry.core.fields import Count, Json, Name, Text
from skerry.host import disk_images
from skerry.http import bodies

READ_ONLY_ATTRIBUTES = (
    "status",
    "size",
    "virtual_size",
    "checksum",
    "os_hash_algo",
    "os_hash_value",
    "created_at",
    "updated_at",
    "self",
    "file",
    "schema",
)
_RESERVED_ATTRIBUTES = ("locations", "direct_url", "stores", "deleted", "deleted_at")

Visibility = Literal["public", "community", "shared", "private"]
Properties = Annotated[dict[Name, Annotated[str, Meta(max_length=65535)]], Meta(max_length=128)]


class NewImage(Struct):
    id: uuid.UUID | None = None
    name: Text | None = None
    owner: Text | None = None
    visibility: Visibility = "shared"
    protected: bool = False
    os_hidden: bool = False
    disk_format: str | None = None
    container_format: Literal["bare"] | None = None
    min_disk: Count = 0
    min_ram: Count = 0
    tags: Annotated[list[Text], Meta(max_length=128)] = []


def parse_attributes(body: Json) -> tuple[NewImage, dict[str, str]]:
    """Split a body into the attributes that Glance defines, and free-form properties."""
    extra = {key: value for key, value in body.items() if key not in NewImage.__struct_fields__}
    for name in extra:
        require_writable(name)
    return bodies.convert(body, NewImage), bodies.convert(extra, Properties)


def require_writable(name: str) -> None:
    if name in READ_ONLY_ATTRIBUTES or name in _RESERVED_ATTRIBUTES or name.startswith("os_glance"):
        raise Forbidden(f"The attribute '{name}' is read-only.")


def require_allowed_values(caller: Caller, attributes: Json) -> None:
    if attributes.get("visibility") == "public":
        caller.require_admin("make an image public")
    if (disk_format := attributes.get("disk_format")) not in (None, *disk_images.FORMATS):
        known = ", ".join(disk_images.FORMATS)
        raise Invalid(f"'disk_format' must be one of {known}, not '{disk_format}'.")
