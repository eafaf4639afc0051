"""Shares, and the export locations of shares and snapshots."""

from datetime import datetime

from msgspec import field

from skerry.core.counters import Charges
from skerry.core.table import Record, Table, new_id
from skerry.share.tables.charges import pool_charges, quota_charges
from skerry.storage.tables import LISTED, Stored


class Share(Stored, frozen=True, kw_only=True):
    """A share together with its active instance, which is the one that clients write to.

    Drivers know the instance's id and not the share's. Any other instance is a `Replica`.
    """

    instance_id: str = field(default_factory=new_id)
    protocol: str
    is_public: bool
    features: list[str]  # Those of `extra_specs.FEATURES` that it has.
    share_network_id: str | None = None
    share_server_id: str | None = None
    snapshot_id: str | None = None
    source_backup_id: str | None = None  # The backup that it was last restored from.
    group_id: str | None = None
    is_from_group_snapshot: bool = False  # Then `snapshot_id` names a member of one.
    replication_type: str | None = None
    task_state: str | None = None  # The state of its latest migration.
    is_frozen: bool = False  # It may have been made read-only, for a promotion or a migration.
    wanted_size: int | None = None  # The size that it is being given.
    managed_from: str | None = None  # The export path, if the share was managed.
    driver_options: dict[str, str] = {}
    # A managed instance may have clients that no rule can express, and lack features of its type.
    other_clients: list[str] = []
    lacks: list[str] = []
    instance_metadata: dict[str, str] = {}  # The API shows it as the active replica's.
    mount_point_name: str | None = None  # With its type's prefix.
    has_default_name: bool = False  # Another instance on its server had the mount point name.
    purge_at: datetime | None = None  # Set while it is in the recycle bin.
    is_lost: bool = False  # Its data went with the state directory, and is not back yet.

    @property
    def charged_size(self) -> int:
        return max(self.size, self.wanted_size or 0)

    @property
    def is_moving(self) -> bool:
        """Whether another instance is about to become the active one."""
        is_accepted = self.status == "awaiting_transfer" and self.operation_id is not None
        return is_accepted or self.status in ("migrating", "replication_change")


class ExportLocation(Record, frozen=True, kw_only=True):
    instance_id: str  # An instance of a share or of a snapshot.
    path: str
    preferred: bool
    metadata: dict[str, str] = {}


def _share_charges(share: Share) -> Charges:
    amounts = {"shares": 1, "gigabytes": share.charged_size}
    if share.replication_type:
        amounts |= {"share_replicas": 1, "replica_gigabytes": share.charged_size}
    return quota_charges(share, amounts) | pool_charges(share.pool, share.charged_size)


SHARES = Table(
    "shares",
    Share,
    "share",
    indexes=[*LISTED, "snapshot_id", "is_frozen", "purge_at"],
    unique=["instance_id"],
    references={
        "group_id": "share_groups",
        "type_id": "share_types",
        "share_network_id": "share_networks",
        "share_server_id": "share_servers",
    },
    charges=_share_charges,
)
EXPORT_LOCATIONS = Table(
    "export_locations", ExportLocation, "export location", indexes=["instance_id", "path"]
)
