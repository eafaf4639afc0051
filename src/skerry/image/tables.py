from skerry.core.lifecycle import Lifecycle, Resource
from skerry.core.table import Owned, Record, Table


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
    node: str | None = None  # That received its data. Others may have copies.
    size: int | None = None
    virtual_size: int | None = None
    md5: str | None = None
    sha512: str | None = None


class Member(Owned, frozen=True, kw_only=True):
    """Its project is the one that the image is shared with."""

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
# Users choose ids. One that came free would let anyone supply the disk for another's next server.
SPENT_IDS = Table("spent_image_ids", Record, "image id")
LIFECYCLE = Lifecycle(
    IMAGES,
    {
        "queued": ["saving", "pending_delete"],
        "saving": ["active", "queued", "pending_delete"],
        "active": ["deactivated", "pending_delete"],
        "deactivated": ["active", "pending_delete"],
        "pending_delete": ["killed"],
        "killed": ["pending_delete"],
    },
)
