from collections import Counter
from datetime import datetime
from typing import Any

from skerry.core import quota
from skerry.core.context import Context
from skerry.core.counters import Account, Charges
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.json_columns import has_item
from skerry.core.lifecycle import Lifecycle, Resource
from skerry.core.table import Owned, Record, Table, stable_id
from skerry.storage.tables import LISTED, Stored, pool_account
from skerry.storage.types import TypeCatalog
from skerry.volume import specs

SERVICE_PROJECT_ID = stable_id("service").replace("-", "")
CACHED_IMAGE, HELD_IMAGE = "cached image", "held image"  # The roles of that project's volumes.


class Volume(Stored, frozen=True, kw_only=True):
    asked_zone: str | None = None
    same_host: list[str] = []  # Scheduler hints, as volume ids.
    different_host: list[str] = []
    failed_pools: list[str] = []
    group_id: str | None = None
    role: str | None = None
    bootable: bool = False
    read_only: bool | None = None  # None until it has been set, when it appears as metadata.
    # These three are as its type had them.
    multiattach: bool = False
    thick: bool = False
    replica_pool: str | None = None
    # What it was made from, which may be gone since.
    snapshot_id: str | None = None
    source_volid: str | None = None
    source_replica: str | None = None
    image_id: str | None = None
    image_route: str | None = None
    image_metadata: dict[str, str] = {}
    managed_from: str | None = None
    # While an operation changes it.
    wanted_size: int | None = None
    wanted_type_id: str | None = None
    upload_image_id: str | None = None
    other_pool: str | None = None  # Where a retype takes it, and then where it was.
    other_replica_pool: str | None = None
    migration_status: str | None = None


class Snapshot(Resource, frozen=True, kw_only=True):
    volume_id: str
    user_id: str
    type_id: str
    pool: str | None
    name: str | None
    description: str | None
    metadata: dict[str, str]
    size: int
    bootable: bool
    image_metadata: dict[str, str]
    progress: str = "0%"
    group_snapshot_id: str | None = None
    managed_from: str | None = None


class Replica(Resource, frozen=True, kw_only=True):
    """The state of a volume's copy. The volume's row claims the room for it."""

    volume_id: str
    pool: str
    copied_at: datetime | None = None  # It has all that was written before this.


class Attachment(Resource, frozen=True, kw_only=True):
    project_id: str = ""  # The volume's, from when it is reserved.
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
    external: bool = False  # Made through the volume API, so no guest of this cloud has it.
    host_name: str | None = None
    connector: dict[str, Any] = {}
    connection: dict[str, Any] = {}  # The fields of a driver's `Connection`.
    link: dict[str, Any] = {}  # Likewise, while a guest on another node has the volume.
    link_node: str | None = None  # That node.
    port: int | None = None  # Of either.


class Transfer(Owned, frozen=True, kw_only=True):
    volume_id: str
    name: str | None
    key_hash: str
    no_snapshots: bool


class Group(Resource, frozen=True, kw_only=True):
    user_id: str
    name: str | None
    description: str | None
    group_type_id: str
    type_ids: list[str]
    zone: str | None
    group_snapshot_id: str | None = None
    source_group_id: str | None = None


class GroupSnapshot(Resource, frozen=True, kw_only=True):
    group_id: str
    group_type_id: str
    name: str | None
    description: str | None


class QosSpecs(Record, frozen=True, kw_only=True):
    name: str
    consumer: str
    specs: dict[str, str]
    type_ids: list[str] = []


class DefaultType(Owned, frozen=True, kw_only=True):
    type_id: str


class BackendState(Record, frozen=True, kw_only=True):
    """What an administrator has ordered for the back end whose name is the id."""

    disabled: bool = False
    disabled_reason: str | None = None
    frozen: bool = False


def _volume_charges(volume: Volume) -> Charges:
    size = max(volume.size, volume.wanted_size or 0)
    pools = (volume.pool, volume.replica_pool, volume.other_pool, volume.other_replica_pool)
    charges: Counter[Account] = Counter()
    for pool in filter(None, pools):
        charges[pool_account("volume", pool)] += size
    if volume.role:
        return charges
    type_ids = {volume.type_id, volume.wanted_type_id or volume.type_id}
    return {**charges, **_quota(volume, type_ids, volumes=1, gigabytes=size)}


def _snapshot_charges(snapshot: Snapshot) -> Charges:
    held = {pool_account("volume", snapshot.pool): snapshot.size} if snapshot.pool else {}
    return held | _quota(snapshot, {snapshot.type_id}, snapshots=1, gigabytes=snapshot.size)


def _quota(record: Owned, type_ids: set[str], **amounts: int) -> dict[Account, int]:
    by_type = {f"{name}_{each}": amount for name, amount in amounts.items() for each in type_ids}
    return quota.charge("volume", record.project_id, amounts | by_type)


VOLUME_TYPES = TypeCatalog("volume_types", "volume type", specs.check)
GROUP_TYPES = TypeCatalog("volume_group_types", "group type")
QOS_SPECS = Table("volume_qos_specs", QosSpecs, "QoS specs", unique=["name"])
DEFAULT_TYPES = Table(
    "volume_default_types",
    DefaultType,
    "default type",
    unique=["project_id"],
    references={"type_id": "volume_types"},
)
BACKEND_STATES = Table("volume_backend_states", BackendState, "service")
GROUPS = Table(
    "volume_groups",
    Group,
    "group",
    indexes=["project_id", "operation_id"],
    references={"group_type_id": "volume_group_types"},
    charges=lambda row: quota.charge("volume", row.project_id, {"groups": 1}),
)
GROUP_SNAPSHOTS = Table(
    "volume_group_snapshots",
    GroupSnapshot,
    "group snapshot",
    indexes=["project_id", "operation_id"],
    references={"group_id": "volume_groups"},
)
VOLUMES = Table(
    "volumes",
    Volume,
    "volume",
    indexes=[*LISTED, "role"],
    references={"type_id": "volume_types", "group_id": "volume_groups"},
    charges=_volume_charges,
)
SNAPSHOTS = Table(
    "volume_snapshots",
    Snapshot,
    "snapshot",
    indexes=[("project_id", "created_at", "id"), "operation_id"],
    references={"volume_id": "volumes", "group_snapshot_id": "volume_group_snapshots"},
    charges=_snapshot_charges,
)
REPLICAS = Table(
    "volume_replicas",
    Replica,
    "replica",
    indexes=["operation_id"],
    references={"volume_id": "volumes"},
)
ATTACHMENTS = Table(
    "volume_attachments",
    Attachment,
    "attachment",
    indexes=["server_id", "project_id", "operation_id", "port"],
    references={"volume_id": "volumes"},
)
TRANSFERS = Table(
    "volume_transfers",
    Transfer,
    "transfer",
    indexes=["project_id"],
    references={"volume_id": "volumes"},
)

AT_REST = ("available", "reserved", "attaching", "in-use", "detaching")  # See `resting_status`.
_LEAVE = ["deleting", "unmanaging"]
LIFECYCLE = Lifecycle(
    VOLUMES,
    {
        "creating": [*AT_REST, "error"],
        "available": (
            [
                "extending",
                "retyping",
                "reverting",
                "uploading",
                "downloading",
                "awaiting-transfer",
                *_LEAVE,
            ]
        ),
        "reserved": ["downloading"],
        "attaching": [],
        "in-use": ["extending", "uploading"],
        "detaching": [],
        "extending": [*AT_REST, "error_extending"],
        "retyping": ["available", "error"],
        "reverting": ["available", "error"],
        "uploading": [*AT_REST, "error"],
        "downloading": [*AT_REST, "error"],
        "awaiting-transfer": ["available"],
        "managing": ["available", "error_managing"],
        "unmanaging": ["error_deleting"],
        "deleting": ["error_deleting"],
        "maintenance": [],
        "error": ["downloading", *_LEAVE],
        "error_extending": ["extending", *_LEAVE],
        "error_managing": _LEAVE,
        "error_deleting": _LEAVE,
    },
)
SNAPSHOT_LIFECYCLE = Lifecycle(
    SNAPSHOTS,
    {
        "creating": ["available", "error"],
        "available": ["restoring", *_LEAVE],
        "restoring": ["available"],
        "unmanaging": ["error_deleting"],
        "deleting": ["error_deleting"],
        "error": _LEAVE,
        "error_deleting": _LEAVE,
    },
)
REPLICA_LIFECYCLE = Lifecycle(
    REPLICAS,
    {
        "copying": ["active", "error"],
        "active": ["active", "active-stopped"],
        "active-stopped": ["active"],  # It is whole, and the last attempt to update it failed.
        "error": ["copying"],
    },
)
ATTACHMENT_LIFECYCLE = Lifecycle(
    ATTACHMENTS,
    {
        "reserved": ["attaching", "detaching"],
        "attaching": ["attaching", "attached", "detaching", "error_attaching"],
        "attached": ["attaching", "attached", "detaching", "error_attaching"],
        "detaching": ["detaching", "error_detaching"],
        "error_attaching": ["attaching", "detaching"],
        "error_detaching": ["detaching"],
    },
)
_GROUP_MOVES = {
    "creating": ["available", "error"],
    "available": ["deleting"],
    "deleting": ["error_deleting"],
    "error": ["deleting"],
    "error_deleting": ["deleting"],
}
GROUP_LIFECYCLE = Lifecycle(GROUPS, _GROUP_MOVES)
GROUP_SNAPSHOT_LIFECYCLE = Lifecycle(GROUP_SNAPSHOTS, _GROUP_MOVES)


def changeable(ctx: Context[object], volume_id: str) -> Volume:
    """Return one of the caller's volumes. Not even an administrator may change an image's."""
    if (volume := ctx.owned(VOLUMES, volume_id)).role:
        raise Invalid(f"Volume {volume.id} is the {volume.role} {volume.image_id}.")
    return volume


def is_being_made(volume: Volume) -> bool:
    return volume.status == "creating" and volume.operation_id is not None


def resting_status(tx: Transaction, volume: Volume) -> str:
    """Return the status that a volume's attachments give it."""
    held = {each.status.removeprefix("error_") for each in ATTACHMENTS.all(tx, volume_id=volume.id)}
    if "attached" in held:
        return "in-use"
    return next((s for s in ("detaching", "attaching", "reserved") if s in held), "available")


def follow_attachments(tx: Transaction, volume_id: str) -> Volume:
    """Update a volume's status. An operation that holds it finds the right one when it ends."""
    volume = VOLUMES.get(tx, volume_id)
    status = resting_status(tx, volume) if volume.status in AT_REST else volume.status
    return VOLUMES.update(tx, volume, status=status)


def qos_of(tx: Transaction, type_id: str) -> QosSpecs | None:
    return QOS_SPECS.first(tx, has_item(QOS_SPECS.c.type_ids, type_id))
