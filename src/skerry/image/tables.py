from skerry.core.lifecycle import Lifecycle, Resource
from skerry.core.table import Table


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
    size: int | None = None
    virtual_size: int | None = None
    md5: str | None = None
    sha512: str | None = None


IMAGES = Table("images", Image, "image", indexes=["project_id", "name", "operation_id"])
LIFECYCLE = Lifecycle(
    IMAGES,
    {
        "queued": "saving pending_delete",
        "saving": "active queued pending_delete",
        "active": "pending_delete",
        "pending_delete": "killed",
        "killed": "pending_delete",
    },
)
