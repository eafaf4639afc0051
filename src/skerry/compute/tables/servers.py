"""The rows of servers, and the quota that each one uses."""

from datetime import datetime

from msgspec import Struct

from skerry.core import quota
from skerry.core.counters import Charges
from skerry.core.fields import Json
from skerry.core.lifecycle import Resource
from skerry.core.table import Table


class LocalMapping(Struct, frozen=True):
    """A local disk that the request mapped. Local disks with no mapping come from the flavor."""

    name: str
    size_mib: int = 0
    bus: str | None = None
    tag: str | None = None


class FlavorCopy(Struct, frozen=True):
    """What else a server keeps of its flavor, which may be changed or deleted later."""

    name: str
    disk: int
    extra_specs: dict[str, str]


class Server(Resource, frozen=True, kw_only=True):
    user_id: str
    name: str
    description: str | None = None
    hostname: str | None = None  # Without one, the host name is made from `name`.
    tags: list[str] = []
    metadata: dict[str, str]
    user_data: str | None  # In base64.
    key_name: str | None = None
    key_type: str = "ssh"
    public_key: str | None = None
    encrypted_password: str | None = None  # As its guest posted it to the metadata service.
    access_ipv4: str = ""
    access_ipv6: str = ""
    disk_config: str = "MANUAL"
    reservation_id: str  # Shared by the servers of one request.
    launch_index: int = 0
    group_id: str | None = None
    scheduler_hints: dict[str, list[str]] = {}
    locked_by: str | None = None  # "owner" or "admin".
    locked_reason: str | None = None
    launched_at: datetime | None = None
    terminated_at: datetime | None = None

    # The configuration of its main guest. An unshelve builds the new guest from this.
    flavor_id: str
    flavor: FlavorCopy
    ram: int
    vcpus: int
    disk: int  # The local root disk's GiB. It is 0 if the server boots from a volume.
    ephemeral: int
    swap: int
    image_id: str | None  # The image of the local root disk.
    image_properties: dict[str, str]  # As they were when the root disk was made.
    hardware_properties: dict[str, str]  # The image's hardware properties, with defaults.
    hardware_specs: dict[str, str]  # The flavor's hardware extra specs, as they were then.
    local_mappings: list[LocalMapping]

    asked_zone: str | None  # The zone that the request named, which binds every later move.
    zone: str | None
    host: str | None = None  # The host of its main guest, if it has one.
    spare_ram: int = 0  # Quota that it holds beyond its flavor until a resize has ended.
    spare_vcpus: int = 0
    runs: bool = False  # Whether its guest should be running.
    shelved_image_id: str | None = None
    shelved_at: datetime | None = None
    new_volumes: list[Json] = []  # While it is built, the attachments of the volumes made for it.

    # These describe the current operation.
    action_id: str | None = None
    interrupted_state: str = "building"  # Its state when the operation began.
    interrupted_guest_id: str | None = None  # Its main guest at that time.
    recovered_state: str | None = None  # The state that undoing the operation has reached.

    @property
    def state(self) -> str:
        """Nova's `vm_state`, which an operation leaves as it is until it ends."""
        return self.interrupted_state if self.operation_id else self.status


def _quota_used(server: Server) -> Charges:
    cores, ram = server.vcpus + server.spare_vcpus, server.ram + server.spare_ram
    amounts = {"instances": 1, "cores": cores, "ram": ram}
    return quota.charge("compute", server.project_id, amounts, user=server.user_id)


SERVERS = Table(
    "servers",
    Server,
    "server",
    indexes=[("project_id", "created_at", "id"), "operation_id", "status", "group_id"],
    charges=_quota_used,
)

# What is left of servers that were deleted, for `changes-since` and for usage.
DELETED_SERVERS = Table("deleted_servers", Server, "server", indexes=["project_id", "updated_at"])
ALL_SERVERS = SERVERS.union(DELETED_SERVERS)
