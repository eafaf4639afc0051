from datetime import datetime

from msgspec import Struct

from skerry.core import quota
from skerry.core.counters import Account, Charges
from skerry.core.fields import Json
from skerry.core.lifecycle import Resource
from skerry.core.table import Owned, Record, Table

RAM, VCPUS, DISK = "MiB of RAM", "vCPUs", "GiB of disk"

# A guest's role. One of a server's guests is its own, and the others exist for a while.
MAIN, NEXT, PREVIOUS, RESCUE, STALE = "main", "next", "previous", "rescue", "stale"


class Flavor(Record, frozen=True, kw_only=True):
    name: str
    ram: int  # MiB.
    vcpus: int
    disk: int  # GiB.
    ephemeral: int = 0  # GiB.
    swap: int = 0  # MiB.
    rxtx_factor: str = "1.0"
    is_public: bool = True
    project_ids: list[str] = []  # Those that may use it, if it is private.
    extra_specs: dict[str, str] = {}


class LocalMapping(Struct, frozen=True):
    """A local disk as its request mapped it. The flavor gives those that have no mapping."""

    name: str
    size_mib: int = 0
    bus: str | None = None


class Server(Resource, frozen=True, kw_only=True):
    user_id: str
    name: str
    metadata: dict[str, str]
    user_data: str | None  # In base64.
    key_name: str | None = None
    public_key: str | None = None
    encrypted_password: str | None = None  # As its guest posted it to the metadata service.
    access_ipv4: str = ""
    access_ipv6: str = ""
    disk_config: str = "MANUAL"
    reservation_id: str  # Shared by the servers of one request.
    launch_index: int = 0
    group_id: str | None = None
    locked_by: str | None = None  # "owner" or "admin".
    launched_at: datetime | None = None

    # What its main guest is made of, which is also what an unshelved one will be.
    flavor_id: str
    ram: int
    vcpus: int
    disk: int  # Of the local root disk. It is 0 if the server boots from a volume.
    ephemeral: int
    swap: int
    image_id: str | None  # Of the local root disk.
    image_properties: dict[str, str]  # As they were when the root disk was made.
    hardware_properties: dict[str, str]  # Those of them that concern hardware, and the defaults.
    hardware_specs: dict[str, str]  # The flavor's extra specs that do, as they were then.
    local_mappings: list[LocalMapping]

    asked_zone: str | None
    zone: str | None
    host: str | None = None  # Of its main guest, if it has one.
    spare_ram: int = 0  # Quota that it holds beyond its flavor until a resize is settled.
    spare_vcpus: int = 0
    runs: bool = False  # Whether a guest of it is meant to be running.
    shelved_image_id: str | None = None
    shelved_at: datetime | None = None
    new_volumes: list[Json] = []  # While it is built, the attachments of the volumes made for it.

    # About the current operation.
    action_id: str | None = None
    interrupted_state: str = "building"  # Its state when the operation began.
    interrupted_guest_id: str | None = None  # Its main guest at that time.
    recovered_state: str | None = None  # Where undoing the operation has left it.

    @property
    def state(self) -> str:
        """Nova's `vm_state`, which an operation leaves as it is until it ends."""
        return self.interrupted_state if self.operation_id else self.status


class Guest(Record, frozen=True, kw_only=True):
    """A virtual machine on a host. A resize, a rebuild or a rescue gives its server another."""

    server_id: str
    role: str
    host: str
    takes_room: bool = True  # Not so if it only stands in for another guest on the same host.
    source_id: str | None  # The image that its root disk is copied from.
    admin_password: str | None = None  # Until it is on the config drive.
    flavor_id: str
    ram: int
    vcpus: int
    disk: int
    ephemeral: int
    swap: int
    image_id: str | None
    image_properties: dict[str, str]
    hardware_properties: dict[str, str]
    hardware_specs: dict[str, str]
    local_mappings: list[LocalMapping]


class ShelvedNvram(Record, frozen=True, kw_only=True):
    """The UEFI variables and TPM state of a server that is on no host. The id is the server's."""

    files: dict[str, str]  # Compressed, and in base64.


class Action(Owned, frozen=True, kw_only=True):
    """A request that changed a server."""

    server_id: str
    user_id: str
    name: str
    request_id: str
    hard: bool = False  # The guest is not to be asked to shut down.
    image_id: str | None = None  # Of the snapshot that it makes.
    rotation: int | None = None  # How many backups are kept.
    finished_at: datetime | None = None
    failure: str | None = None


class Shutdown(Record, frozen=True, kw_only=True):
    """One guest being powered off. It has the id of its action, unless `skerry down` is why."""

    server_id: str
    action: str
    request_id: str | None
    hard: bool
    started_at: datetime
    deadline: datetime
    signals: int = 0
    finished_at: datetime | None = None
    outcome: str = "waiting"  # Then "clean", "forced" or "cancelled".
    reason: str | None = None  # Why it was not clean.


class Migration(Record, frozen=True, kw_only=True):
    server_id: str
    guest_id: str  # The one that the server moves to.
    status: str = "migrating"  # Then "error" or "finished", and then "confirmed" or "reverted".
    source: str
    destination: str
    was_running: bool


class KeyPair(Record, frozen=True, kw_only=True):
    user_id: str
    name: str
    public_key: str
    fingerprint: str


class ServerGroup(Owned, frozen=True, kw_only=True):
    user_id: str
    name: str
    policy: str


class DisabledHost(Record, frozen=True, kw_only=True):
    """A host that takes no new guest. The id is its name."""

    reason: str | None


def shape_of(source: Server | Guest) -> Json:
    """Return the fields that a server and its main guest have alike."""
    names = (
        "flavor_id ram vcpus disk ephemeral swap image_id image_properties "
        "hardware_properties hardware_specs local_mappings"
    )
    return {name: getattr(source, name) for name in names.split()}


def needs(shape: Server | Guest) -> dict[str, int]:
    disk = shape.disk + shape.ephemeral + -(-shape.swap // 1024)
    return {RAM: shape.ram, VCPUS: shape.vcpus, DISK: disk}


def host_account(host: str, unit: str) -> Account:
    return Account(f"host:{host}", f"compute.{unit}")


def _quota_used(server: Server) -> Charges:
    cores, ram = server.vcpus + server.spare_vcpus, server.ram + server.spare_ram
    amounts = {"instances": 1, "cores": cores, "ram": ram}
    return quota.charge("compute", server.project_id, amounts, user=server.user_id)


def _room_used(guest: Guest) -> Charges:
    taken = needs(guest) if guest.takes_room else {}
    return {host_account(guest.host, unit): amount for unit, amount in taken.items()}


FLAVORS = Table("flavors", Flavor, "flavor", unique=["name"])
SERVERS = Table(
    "servers",
    Server,
    "server",
    indexes=[("project_id", "created_at", "id"), "operation_id", "status", "group_id"],
    charges=_quota_used,
)
GUESTS = Table("guests", Guest, "guest", indexes=["server_id"], charges=_room_used)
SHELVED_NVRAM = Table("shelved_nvram", ShelvedNvram, "NVRAM")
ACTIONS = Table("server_actions", Action, "action", indexes=["server_id"])
SHUTDOWNS = Table("server_shutdowns", Shutdown, "shutdown", indexes=["server_id"])
MIGRATIONS = Table("server_migrations", Migration, "migration", indexes=["server_id"])
KEY_PAIRS = Table("key_pairs", KeyPair, "key pair", unique=[("user_id", "name")])
SERVER_GROUPS = Table(
    "server_groups",
    ServerGroup,
    "server group",
    indexes=["project_id"],
    charges=lambda row: quota.charge(
        "compute", row.project_id, {"server_groups": 1}, user=row.user_id
    ),
)
DISABLED_HOSTS = Table("disabled_compute_hosts", DisabledHost, "host")
