import uuid

from msgspec import field

from skerry.core import quota
from skerry.core.counters import Account, Charges
from skerry.core.lifecycle import Lifecycle, Resource
from skerry.core.table import Owned, Record, Table, new_id
from skerry.share import specs
from skerry.storage.stored import Stored, pool_account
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
    wanted_size: int | None = None  # While it is resized.
    managed_from: str | None = None  # The export path that a manage named.
    driver_options: dict[str, str] = {}

    @property
    def charged_size(self) -> int:
        return max(self.size, self.wanted_size or 0)


class Snapshot(Resource, frozen=True, kw_only=True):
    share_id: str
    user_id: str
    type_id: str
    name: str | None
    description: str | None
    size: int
    location: str | None = None
    driver_options: dict[str, str] = {}

    def instance_id(self, share_instance_id: str) -> str:
        return str(uuid.uuid5(uuid.UUID(self.id), share_instance_id))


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
    leaving: bool = False  # It goes once its servers have.


class ShareSubnet(Owned, frozen=True, kw_only=True):
    share_network_id: str
    zone: str | None  # None for the subnet that serves every other zone.
    neutron_net_id: str | None
    neutron_subnet_id: str | None
    leaving: bool = False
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
    held = {pool_account("share", share.pool): share.charged_size} if share.pool else {}
    return _charge(share, amounts) | held


def _charge(record: Share | Snapshot, amounts: dict[str, int]) -> dict[Account, int]:
    return quota.charge(
        "share", record.project_id, amounts, user=record.user_id, type=record.type_id
    )


SHARE_TYPES = TypeCatalog("share_types", "share type", specs.check)
GROUP_TYPES = TypeCatalog("share_group_types", "share group type")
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
SHARES = Table(
    "shares",
    Share,
    "share",
    indexes=["project_id created_at id", "operation_id", "snapshot_id"],
    unique=["instance_id"],
    references={
        "type_id": "share_types",
        "share_network_id": "share_networks",
        "share_server_id": "share_servers",
    },
    charges=_share_charges,
)
SNAPSHOTS = Table(
    "share_snapshots",
    Snapshot,
    "share snapshot",
    indexes=["project_id created_at id", "operation_id"],
    references={"share_id": "shares"},
    charges=lambda row: _charge(row, {"snapshots": 1, "snapshot_gigabytes": row.size}),
)
EXPORT_LOCATIONS = Table(
    "export_locations", ExportLocation, "export location", indexes=["instance_id", "path"]
)
RULES = Table(
    "access_rules",
    AccessRule,
    "access rule",
    indexes=["operation_id"],
    references={"share_id": "shares", "snapshot_id": "share_snapshots"},
)

_RELEASABLE = "deleting unmanage_starting"
SHARE_LIFECYCLE = Lifecycle(
    SHARES,
    {
        "creating": "available error",
        "available": f"extending shrinking reverting {_RELEASABLE}",
        "extending": "available extending_error",
        "shrinking": "available shrinking_error",
        "reverting": "available reverting_error",
        "deleting": "error_deleting",
        "manage_starting": "available manage_error",
        "unmanage_starting": "unmanage_error",
        "error": _RELEASABLE,
        "error_deleting": _RELEASABLE,
        "extending_error": f"extending {_RELEASABLE}",
        "shrinking_error": f"shrinking {_RELEASABLE}",
        "reverting_error": f"reverting {_RELEASABLE}",
        "manage_error": "unmanage_starting",
        "unmanage_error": "unmanage_starting",
    },
)
SNAPSHOT_LIFECYCLE = Lifecycle(
    SNAPSHOTS,
    {
        "creating": "available error",
        "available": f"restoring {_RELEASABLE}",
        "restoring": "available",
        "deleting": "error_deleting",
        "manage_starting": "available manage_error",
        "unmanage_starting": "unmanage_error",
        "error": _RELEASABLE,
        "error_deleting": _RELEASABLE,
        "manage_error": _RELEASABLE,
        "unmanage_error": "unmanage_starting",
    },
)
RULE_LIFECYCLE = Lifecycle(
    RULES,
    {
        "queued_to_apply": "active error queued_to_deny",
        "active": "queued_to_deny",
        "error": "queued_to_deny",
        "queued_to_deny": "error",
    },
)
SERVER_LIFECYCLE = Lifecycle(
    SERVERS,
    {
        "creating": "active error",
        "active": _RELEASABLE,
        "inactive": _RELEASABLE,
        "deleting": "error",
        "manage_starting": "active manage_error",
        "unmanage_starting": "unmanage_error",
        "error": _RELEASABLE,
        "manage_error": "unmanage_starting",
        "unmanage_error": "unmanage_starting",
    },
)
