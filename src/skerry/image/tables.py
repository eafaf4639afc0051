"""The rows of images and their members, and the legal changes of an image's status."""

from datetime import datetime

from msgspec import Struct

from skerry.core.lifecycle import Lifecycle, Resource
from skerry.core.table import Owned, Record, Table


class Import(Struct, frozen=True):
    """A request to import an image's data, which Glance shows as a task."""

    id: str
    user_id: str
    requested_at: datetime
    method: str
    uri: str | None


class Image(Resource, frozen=True, kw_only=True):
    name: str | None
    visibility: str
    protected: bool
    os_hidden: bool
    disk_format: str | None
    container_format: str | None
    min_disk: int
    min_ram: int
    tags: list[str]
    properties: dict[str, str]
    node: str | None = None  # The node that received its data. Others may have copies.
    size: int | None = None
    virtual_size: int | None = None
    md5: str | None = None
    sha512: str | None = None
    last_import: Import | None = None


class Member(Owned, frozen=True, kw_only=True):
    """Its `project_id` is the project that the image is shared with."""

    image_id: str
    status: str = "pending"


IMAGES = Table("images", Image, "image", indexes=["project_id", "name", "operation_id"])
MEMBERS = Table(
    "image_members",
    Member,
    "member",
    unique=[("project_id", "image_id")],
    references={"image_id": "images"},
)
# Every id that an image has ever had. Users may choose an id, so if a deleted image's could be
# used again, anyone could supply the disk of another project's next server.
USED_IDS = Table("spent_image_ids", Record, "image id")
NO_DATA = dict.fromkeys(("node", "size", "virtual_size", "md5", "sha512"))
IMAGE_LIFECYCLE = Lifecycle(
    IMAGES,
    {
        "queued": ["saving", "importing", "pending_delete"],
        "saving": ["active", "uploading", "queued", "pending_delete"],
        "uploading": ["active", "queued", "pending_delete"],  # Its data is staged, and whole.
        "importing": ["active", "queued", "pending_delete"],
        "active": ["deactivated", "pending_delete"],
        "deactivated": ["active", "pending_delete"],
        "pending_delete": ["killed"],
        "killed": ["pending_delete"],
    },
)
