"""The attributes that a request may give an image, and who may set them."""

import uuid
from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct

from skerry.core.context import Caller
from skerry.core.errors import Forbidden, Invalid
from skerry.core.fields import Count, Json, LongText, Name, Text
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
Properties = dict[Name, LongText]
MAX_PROPERTIES = 128
# These vouch for one image's bytes, and are false of any image that is made from it.
_OF_THE_BYTES = ("img_signature", "signature_verified", "cinder_encryption_key_")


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


def parse_attributes(body: Json, present: int = 0) -> tuple[NewImage, dict[str, str]]:
    """Split a body into the attributes that Glance defines, and free-form properties.

    `present` is how many properties the image has. A snapshot may have inherited too many.
    """
    extra = {key: value for key, value in body.items() if key not in NewImage.__struct_fields__}
    for name in extra:
        require_writable(name)
    if len(extra) > max(MAX_PROPERTIES, present):
        raise Invalid(f"An image can have at most {MAX_PROPERTIES} properties.")
    return bodies.convert(body, NewImage), bodies.convert(extra, Properties)


def inheritable(properties: Mapping[str, str]) -> dict[str, str]:
    """Return the properties of a server or a volume that an image of it takes over."""
    return {
        name: value
        for name, value in properties.items()
        if is_property(name) and not name.startswith(_OF_THE_BYTES)
    }


def is_property(name: str) -> bool:
    return not (_is_read_only(name) or name in NewImage.__struct_fields__)


def require_writable(name: str) -> None:
    if _is_read_only(name):
        raise Forbidden(f"The attribute '{name}' is read-only.")


def require_allowed_values(caller: Caller, attributes: Json) -> None:
    if attributes.get("visibility") == "public":
        caller.require_admin("make an image public")
    if (disk_format := attributes.get("disk_format")) not in (None, *disk_images.FORMATS):
        known = ", ".join(disk_images.FORMATS)
        raise Invalid(f"'disk_format' must be one of {known}, not '{disk_format}'.")


def _is_read_only(name: str) -> bool:
    return name in (*READ_ONLY_ATTRIBUTES, *_RESERVED_ATTRIBUTES) or name.startswith("os_glance")
