"""Finding snapshot instances. They have no rows, and their ids are computed."""

from typing import NamedTuple

from skerry.core.database import Transaction
from skerry.core.errors import NotFound
from skerry.share.tables import IS_VISIBLE_SNAPSHOT, SHARES, SNAPSHOTS, Snapshot

_VISIBLE = SNAPSHOTS.prepare(IS_VISIBLE_SNAPSHOT)


class SnapshotInstance(NamedTuple):
    snapshot: Snapshot
    share_instance_id: str

    @property
    def id(self) -> str:
        return self.snapshot.instance_id(self.share_instance_id)


def all_snapshot_instances(tx: Transaction) -> list[SnapshotInstance]:
    """Return every copy of every snapshot, and the active instance's even if it is missing."""
    snapshots = _VISIBLE.all(tx)
    parents = SHARES.grouped(tx, "id", (snapshot.share_id for snapshot in snapshots))
    return [
        SnapshotInstance(snapshot, share_instance_id)
        for snapshot in snapshots
        for share in parents[snapshot.share_id]
        for share_instance_id in dict.fromkeys([share.instance_id, *snapshot.copies])
    ]


def get_snapshot_instance(tx: Transaction, instance_id: str) -> SnapshotInstance:
    for instance in all_snapshot_instances(tx):
        if instance.id == instance_id:
            return instance
    raise NotFound(f"Snapshot instance {instance_id} could not be found.")
