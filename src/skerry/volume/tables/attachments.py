"""The row of an attachment."""

from datetime import datetime
from typing import Any

from skerry.core.lifecycle import Resource
from skerry.core.table import Table


class Attachment(Resource, frozen=True, kw_only=True):
    project_id: str = ""  # It is set to the volume's project when the volume is reserved.
    status: str = "reserved"
    volume_id: str
    server_id: str | None
    device: str | None  # "/dev/vda".
    tag: str | None = None
    delete_on_termination: bool = False
    read_only: bool = False
    disk_bus: str | None = None  # Without one, the server's image decides.
    is_cdrom: bool = False
    boot_index: int | None = None
    attached_at: datetime | None = None
    external: bool = False  # It was made through the volume API, for a consumer outside this cloud.
    host_name: str | None = None
    connector: dict[str, Any] = {}
    # Each of these two holds the fields of a driver's `Connection`.
    connection: dict[str, Any] = {}  # For an external consumer.
    link: dict[str, Any] = {}  # For a guest that runs on another node than the volume's.
    link_node: str | None = None  # That guest's node.
    second_link_node: str | None = None  # During a live migration, the other guest's.
    port: int | None = None  # The port of whichever of the two is set.


ATTACHMENTS = Table(
    "volume_attachments",
    Attachment,
    "attachment",
    indexes=["server_id", "project_id", "operation_id", "port"],
    references={"volume_id": "volumes"},
)
