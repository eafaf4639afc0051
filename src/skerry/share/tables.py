import uuid
from datetime import datetime

from msgspec import field, structs

from skerry.core import quota
from skerry.core.counters import Account, Charges
from skerry.core.lifecycle import Resource
from skerry.core.table import Owned, Record, Table, new_id
from skerry.share import specs
from skerry.storage.tables import LISTED, Stored, pool_account
from skerry.storage.types import TypeCatalog


class Share(Stored, frozen=True, kw_only=True):
    """With its active instance, whose id is the one that drivers know."""

    instance_id: str = field(default_factory=new_id)
    protocol: str
    is_public: bool
    features: list[str]
    share_network_id: str | None = None
    share_server_id: str | None = None
    snapshot_id: str | None = None
    group_id: str | None = None
    is_from_group_snapshot: bool = False  # Then `snapshot_id` names a member of one.
    replication_type: str | None = None
    task_state: str | None = None  # Of its last migration.
    is_frozen: bool = False  # It may have been made read-only, for a promotion or a migration.
    wanted_size: int | None = None  # While it is resized.
    managed_from: str | None = None  # The export path that a manage named.
    driver_options: dict[str, str] = {}

    @property
    def charged_size(self) -> int:
        return max(self.size, self.wanted_size or 0)


class Replica(Resource, frozen=True, kw_only=True):
    """A further instance of a share: a secondary, or one end of a migration.

    A promotion exchanges the places that this row and the share's hold, so there is always exactly
    one active instance.
    """

    share_id: str
    user_id: str
    type_id: str
    features: list[str]
    size: int
    pool: str | None
    zone: str | None
    share_network_id: str | None
    share_server_id: str | None = None
    migration: str | None = None  # "driver" or "host". None for a secondary.
    state: str = "out_of_sync"
    link: str = field(default_factory=new_id)  # It stays with the row through promotions.
    synced_at: datetime | None = None  # The moment whose data it has.
    due_at: datetime = datetime.min
    rescue_id: str | None = None  # It has been writable. A snapshot of this id keeps what it got.

    @property
    def in_doubt(self) -> bool:
        return bool(self.operation_id or self.fault or self.rescue_id) or self.status != "available"

    def as_share(self, share: Share) -> Share:
        """Return the share as it is seen from this instance."""
        own = {name: getattr(self, name) for name in (*PLACE, "status", "created_at", "updated_at")}
        return structs.replace(share, instance_id=self.id, **own)


# What differs between the instances of one share.
PLACE = ("type_id", "features", "pool", "zone", "share_network_id", "share_server_id")


class Snapshot(Resource, frozen=True, kw_only=True):
    share_id: str
    user_id: str
    type_id: str
    name: str | None
    description: str | None
    size: int
    group_snapshot_id: str | None = None  # A member of one is shown only there.
    location: str | None = None
    copies: dict[str, str] = {}  # Its location on each instance of the share that has it.
    driver_options: dict[str, str] = {}

    def instance_id(self, share_instance_id: str) -> str:
        return snapshot_instance_id(self.id, share_instance_id)


def snapshot_instance_id(snapshot_id: str, share_instance_id: str) -> str:
    return str(uuid.uuid5(uuid.UUID(snapshot_id), share_instance_id))


class Group(Resource, frozen=True, kw_only=True):
    """Its shares are in one pool and on one server."""

    user_id: str
    name: str | None
    description: str | None
    group_type_id: str
    share_type_ids: list[str]
    share_network_id: str | None
    source_id: str | None  # Of a group snapshot.
    zone: str | None
    pool: str | None = None
    share_server_id: str | None = None


class GroupSnapshot(Resource, frozen=True, kw_only=True):
    user_id: str
    name: str | None
    description: str | None
    group_id: str


class GroupTypeMember(Record, frozen=True, kw_only=True):
    group_type_id: str
    share_type_id: str


class ExportLocation(Record, frozen=True, kw_only=True):
    instance_id: str  # Of a share or a snapshot.
    path: str
    preferred: bool


class AccessRule(Resource, frozen=True, kw_only=True):
    share_id: str
    snapshot_id: str | None = None  # If the rule is a snapshot's.
    access_type: str
    access_to: str
    access_level: str
    access_key: str | None = None
    metadata: dict[str, str] = {}


class ShareNetwork(Owned, frozen=True, kw_only=True):
    name: str | None
    description: str | None
    security_service_ids: list[str] = []
    edited_at: datetime | None = None
    leaving: bool = False  # It goes once its servers have.


class ShareSubnet(Owned, frozen=True, kw_only=True):
    share_network_id: str
    zone: str | None  # None for the subnet that serves every other zone.
    neutron_net_id: str | None
    neutron_subnet_id: str | None
    leaving: bool = False
    network_type: str | None = None
    segmentation_id: int | None = None
    # These are learnt when a server is built.
    cidr: str | None = None
    gateway: str | None = None
    mtu: int | None = None
    ip_version: int | None = None


class SecurityService(Owned, frozen=True, kw_only=True):
    type: str
    name: str | None = None
    description: str | None = None
    dns_ip: str | None = None
    server: str | None = None
    domain: str | None = None
    ou: str | None = None
    user: str | None = None
    password: str | None = None


class ShareServer(Resource, frozen=True, kw_only=True):
    """One with no share network serves a project's plain shares, and the API never shows it."""

    backend: str
    identifier: str
    share_network_id: str | None = None
    subnet_id: str | None = None
    is_imported: bool = False
    is_auto_deletable: bool = True
    is_built: bool = False  # Its back end has it, whatever its status says.
    network_id: str | None = None  # The network that it is plugged into, once it has addresses.
    addresses: list[str] = []
    details: dict[str, str] = {}
    driver_options: dict[str, str] = {}


def _share_charges(share: Share) -> Charges:
    amounts = {"shares": 1, "gigabytes": share.charged_size}
    if share.replication_type:
        amounts |= {"share_replicas": 1, "replica_gigabytes": share.charged_size}
    return _charge(share, amounts) | _room(share.pool, share.charged_size)


def _replica_charges(replica: Replica) -> Charges:
    amounts = {} if replica.migration else {"share_replicas": 1, "replica_gigabytes": replica.size}
    return _charge(replica, amounts) | _room(replica.pool, replica.size)


def _snapshot_charges(snapshot: Snapshot) -> Charges:
    amounts = {"snapshots": 1, "snapshot_gigabytes": snapshot.size}
    return {} if snapshot.group_snapshot_id else _charge(snapshot, amounts)


def _room(pool: str | None, size: int) -> dict[Account, int]:
    return {pool_account("share", pool): size} if pool else {}


def _charge(record: Share | Replica | Snapshot, amounts: dict[str, int]) -> dict[Account, int]:
    return quota.charge(
        "share", record.project_id, amounts, user=record.user_id, type=record.type_id
    )


SHARE_TYPES = TypeCatalog("share_types", "share type", specs.check)
GROUP_TYPES = TypeCatalog("share_group_types", "share group type")
GROUP_TYPE_MEMBERS = Table(
    "share_group_type_members",
    GroupTypeMember,
    "share type of a group type",
    references={"group_type_id": "share_group_types", "share_type_id": "share_types"},
)
SECURITY_SERVICES = Table(
    "security_services", SecurityService, "security service", indexes=["project_id"]
)
NETWORKS = Table(
    "share_networks",
    ShareNetwork,
    "share network",
    indexes=["project_id"],
    charges=lambda row: quota.charge("share", row.project_id, {"share_networks": 1}),
)
SUBNETS = Table(
    "share_subnets",
    ShareSubnet,
    "share network subnet",
    references={"share_network_id": "share_networks"},
)
SERVERS = Table(
    "share_servers",
    ShareServer,
    "share server",
    indexes=["operation_id", "project_id"],
    references={"share_network_id": "share_networks", "subnet_id": "share_subnets"},
)
GROUPS = Table(
    "share_groups",
    Group,
    "share group",
    indexes=["project_id", "operation_id"],
    references={
        "group_type_id": "share_group_types",
        "share_network_id": "share_networks",
        "share_server_id": "share_servers",
    },
    charges=lambda row: quota.charge(
        "share", row.project_id, {"share_groups": 1}, user=row.user_id
    ),
)
GROUP_SNAPSHOTS = Table(
    "share_group_snapshots",
    GroupSnapshot,
    "share group snapshot",
    indexes=["project_id", "operation_id"],
    references={"group_id": "share_groups"},
    charges=lambda row: quota.charge(
        "share", row.project_id, {"share_group_snapshots": 1}, user=row.user_id
    ),
)
SHARES = Table(
    "shares",
    Share,
    "share",
    indexes=[*LISTED, "snapshot_id", "is_frozen"],
    unique=["instance_id"],
    references={
        "group_id": "share_groups",
        "type_id": "share_types",
        "share_network_id": "share_networks",
        "share_server_id": "share_servers",
    },
    charges=_share_charges,
)
REPLICAS = Table(
    "share_replicas",
    Replica,
    "share replica",
    indexes=["project_id", "operation_id", "due_at"],
    references={
        "share_id": "shares",
        "type_id": "share_types",
        "share_network_id": "share_networks",
        "share_server_id": "share_servers",
    },
    charges=_replica_charges,
)
SNAPSHOTS = Table(
    "share_snapshots",
    Snapshot,
    "share snapshot",
    indexes=[("project_id", "created_at", "id"), "operation_id"],
    references={"share_id": "shares", "group_snapshot_id": "share_group_snapshots"},
    charges=_snapshot_charges,
)
EXPORT_LOCATIONS = Table(
    "export_locations", ExportLocation, "export location", indexes=["instance_id", "path"]
)
RULES = Table(
    "access_rules",
    AccessRule,
    "access rule",
    indexes=["operation_id", ("project_id", "access_to")],
    references={"share_id": "shares", "snapshot_id": "share_snapshots"},
)
