"""The rows of volumes and of their snapshots, replicas and transfers, and what they charge."""

from collections import Counter
from datetime import datetime

from skerry.core import quota
from skerry.core.context import Context
from skerry.core.counters import Account, Charges
from skerry.core.errors import Invalid
from skerry.core.lifecycle import Resource
from skerry.core.table import Owned, Table, stable_id
from skerry.host.luks import Key
from skerry.storage.tables import LISTED, Stored, pool_account

# The service project owns the image volumes, and each has one of these roles.
SERVICE_PROJECT_ID = stable_id("service").replace("-", "")
CACHED_IMAGE = "cached image"  # An entry of the image cache.
STORED_IMAGE = "held image"  # The data of an image that has no file of its own.


class Volume(Stored, frozen=True, kw_only=True):
    asked_zone: str | None = None
    same_host: list[str] = []  # Scheduler hints, as volume ids.
    different_host: list[str] = []
    failed_pools: list[str] = []
    group_id: str | None = None
    role: str | None = None  # Only an image volume has one.
    bootable: bool = False
    read_only: bool | None = None  # None until it has been set. From then on it shows as metadata.
    # These four come from its type, as that was when the volume was created or retyped.
    multiattach: bool = False
    thick: bool = False
    replica_pool: str | None = None
    encryption_key: Key | None = None  # Its snapshots and its replica have the same.
    # What it was created from, which may have been deleted since.
    snapshot_id: str | None = None
    source_volid: str | None = None
    source_replica: str | None = None
    backup_id: str | None = None  # Or the one that it was last restored from.
    image_id: str | None = None
    image_route: str | None = None  # How the image was copied: see `volumes/copy_image.py`.
    image_metadata: dict[str, str] = {}
    managed_from: str | None = None
    is_lost: bool = False  # Its data went with the state directory, and is not back yet.
    # These are set while an operation changes it.
    wanted_size: int | None = None
    wanted_type_id: str | None = None
    upload_image_id: str | None = None
    other_pool: str | None = None  # Where it is being moved to, and after the switch from.
    other_key: Key | None = None  # That of the disk in `other_pool`.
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
    """The state of a volume's replica. The volume's row claims the space for it."""

    volume_id: str
    pool: str
    copied_at: datetime | None = None  # It has everything that was written before this time.


class Transfer(Owned, frozen=True, kw_only=True):
    volume_id: str
    name: str | None
    key_hash: str
    no_snapshots: bool


def _volume_charges(volume: Volume) -> Charges:
    size = max(volume.size, volume.wanted_size or 0)
    pools = (volume.pool, volume.replica_pool, volume.other_pool, volume.other_replica_pool)
    space: Counter[Account] = Counter()
    for pool in filter(None, pools):
        space[pool_account("volume", pool)] += size
    if volume.role:
        return space
    type_ids = {volume.type_id, volume.wanted_type_id or volume.type_id}
    return {**space, **_quota_charges(volume, type_ids, volumes=1, gigabytes=size)}


def _snapshot_charges(snapshot: Snapshot) -> Charges:
    space = {pool_account("volume", snapshot.pool): snapshot.size} if snapshot.pool else {}
    return space | _quota_charges(
        snapshot, {snapshot.type_id}, snapshots=1, gigabytes=snapshot.size
    )


def _quota_charges(record: Owned, type_ids: set[str], **amounts: int) -> dict[Account, int]:
    """Charge each amount to the project's overall quota, and to its quota for each type."""
    by_type = {f"{name}_{each}": amount for name, amount in amounts.items() for each in type_ids}
    return quota.charge("volume", record.project_id, amounts | by_type)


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
TRANSFERS = Table(
    "volume_transfers",
    Transfer,
    "transfer",
    indexes=["project_id"],
    references={"volume_id": "volumes"},
)


def get_changeable_volume(ctx: Context[object], volume_id: str) -> Volume:
    """Return one of the caller's volumes. Not even an administrator may change an image volume."""
    if (volume := ctx.owned(VOLUMES, volume_id)).role:
        raise Invalid(f"Volume {volume.id} is the {volume.role} {volume.image_id}.")
    return volume


def is_being_created(volume: Volume) -> bool:
    return volume.status == "creating" and volume.operation_id is not None
