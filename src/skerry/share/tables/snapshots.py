"""Snapshots of shares."""

import uuid

from skerry.core.counters import Charges
from skerry.core.lifecycle import Resource
from skerry.core.table import Table
from skerry.share.tables.charges import quota_charges


class Snapshot(Resource, frozen=True, kw_only=True):
    share_id: str
    user_id: str
    type_id: str
    name: str | None
    description: str | None
    size: int
    group_snapshot_id: str | None = None  # Set if it is a member of a group snapshot.
    location: str | None = None  # The back end's name for it, on the share's active instance.
    copies: dict[str, str] = {}  # Its location on each instance of the share that has it.
    driver_options: dict[str, str] = {}
    metadata: dict[str, str] = {}

    def instance_id(self, share_instance_id: str) -> str:
        return snapshot_instance_id(self.id, share_instance_id)


def snapshot_instance_id(snapshot_id: str, share_instance_id: str) -> str:
    """Return the id under which drivers know a snapshot's copy on one instance of its share."""
    return str(uuid.uuid5(uuid.UUID(snapshot_id), share_instance_id))


def _snapshot_charges(snapshot: Snapshot) -> Charges:
    amounts = {"snapshots": 1, "snapshot_gigabytes": snapshot.size}
    return {} if snapshot.group_snapshot_id else quota_charges(snapshot, amounts)


SNAPSHOTS = Table(
    "share_snapshots",
    Snapshot,
    "share snapshot",
    indexes=[("project_id", "created_at", "id"), "operation_id"],
    references={"share_id": "shares", "group_snapshot_id": "share_group_snapshots"},
    charges=_snapshot_charges,
)
# The API shows a member of a group snapshot only as part of that.
IS_VISIBLE_SNAPSHOT = SNAPSHOTS.c.group_snapshot_id.is_(None)
