"""The instances of a share other than its active one: replicas, and the ends of migrations."""

from datetime import datetime

from msgspec import field, structs

from skerry.core.counters import Charges
from skerry.core.lifecycle import Resource
from skerry.core.table import Table, new_id
from skerry.share.tables.charges import pool_charges, quota_charges
from skerry.share.tables.shares import Share

# The fields in which the instances of one share differ.
INSTANCE_FIELDS = (
    *("type_id", "features", "pool", "zone", "share_network_id", "share_server_id"),
    *("other_clients", "lacks", "instance_metadata", "has_default_name"),
)


class Replica(Resource, frozen=True, kw_only=True):
    """An instance of a share that is not the active one.

    It is a secondary replica, or else the target or the former source of a migration. A promotion
    swaps this row's `INSTANCE_FIELDS` with the share's, so there is always exactly one active
    instance.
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
    migration: str | None = None  # Who copies, "driver" or "host". None for a secondary replica.
    state: str = "out_of_sync"
    # Drivers keep this pair of instances' checkpoints under this name. A promotion leaves it alone.
    link: str = field(default_factory=new_id)
    synced_at: datetime | None = None  # The moment whose data it has.
    due_at: datetime = datetime.min  # When it is next to be synced.
    # Set if the instance has been writable. Its next sync saves any writes that were never
    # replicated, as a snapshot with this id.
    rescue_id: str | None = None
    other_clients: list[str] = []
    lacks: list[str] = []
    instance_metadata: dict[str, str] = {}
    has_default_name: bool = False
    quiesce_until: datetime | None = None  # Its promotion waits no longer for a running sync.

    @property
    def in_doubt(self) -> bool:
        return bool(self.operation_id or self.fault or self.rescue_id) or self.status != "available"

    def as_share(self, share: Share) -> Share:
        """Return the share as it is seen from this instance."""
        own = {
            name: getattr(self, name)
            for name in (*INSTANCE_FIELDS, "status", "created_at", "updated_at")
        }
        return structs.replace(share, instance_id=self.id, **own)


def _replica_charges(replica: Replica) -> Charges:
    amounts = {} if replica.migration else {"share_replicas": 1, "replica_gigabytes": replica.size}
    return quota_charges(replica, amounts) | pool_charges(replica.pool, replica.size)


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
