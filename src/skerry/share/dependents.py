"""What needs a share, a snapshot, a replica, a group or a share server."""

from collections.abc import Iterator

from skerry.core.database import Transaction
from skerry.core.dependents import Change, Dependent, protects
from skerry.core.errors import Forbidden
from skerry.core.lifecycle import is_held
from skerry.share.tables import (
    GROUP_SNAPSHOTS,
    GROUPS,
    REPLICAS,
    SHARES,
    SNAPSHOTS,
    Group,
    Replica,
    Share,
    ShareServer,
    Snapshot,
)


@protects(Share, Change.DELETE)
def other_instances(tx: Transaction, share: Share) -> Iterator[Dependent]:
    for other in REPLICAS.all(tx, share_id=share.id):
        what = "instance of a migration" if other.migration else "replica"
        yield Dependent(other, f"Share {share.id} still has the {what} {other.id}.")


@protects(Share, Change.DELETE)
def snapshots(tx: Transaction, share: Share) -> Iterator[Dependent]:
    found = SNAPSHOTS.all(tx, share_id=share.id)
    for snapshot in found:
        reason = f"Share {share.id} still has snapshots: {len(found)}. One is {snapshot.id}."
        yield Dependent(snapshot, reason, Forbidden)


@protects(Snapshot, Change.DELETE)
def clones_being_made(tx: Transaction, snapshot: Snapshot) -> Iterator[Dependent]:
    for clone in SHARES.all(tx, is_held(SHARES), snapshot_id=snapshot.id, status="creating"):
        yield Dependent(clone, f"Share {clone.id} is still being made from snapshot {snapshot.id}.")


@protects(Snapshot, Change.DELETE)
def share_being_reverted(tx: Transaction, snapshot: Snapshot) -> Iterator[Dependent]:
    """A share reverts to its latest snapshot, whatever that one's status has been reset to."""
    if share := SHARES.first(tx, is_held(SHARES), id=snapshot.share_id, status="reverting"):
        own = SNAPSHOTS.all(tx, share_id=share.id, group_snapshot_id=None)
        if own and own[-1].id == snapshot.id:
            yield Dependent(share, f"Share {share.id} is being reverted to snapshot {snapshot.id}.")


@protects(Replica, Change.DELETE)
def snapshots_held_nowhere_else(tx: Transaction, replica: Replica) -> Iterator[Dependent]:
    for snapshot in SNAPSHOTS.all(tx, share_id=replica.share_id):
        is_leaving = snapshot.operation_id and snapshot.status == "deleting"
        if snapshot.copies.keys() == {replica.id} and not is_leaving:
            yield Dependent(
                snapshot,
                f"Replica {replica.id} has the only copy of snapshot {snapshot.id}. "
                "Let the replica sync, or delete the snapshot first.",
            )


@protects(Group, Change.DELETE)
def group_members(tx: Transaction, group: Group) -> Iterator[Dependent]:
    for table in (GROUP_SNAPSHOTS, SHARES):
        if held := table.first(tx, group_id=group.id):
            yield Dependent(held, f"Share group {group.id} still has the {table.noun} {held.id}.")


@protects(ShareServer, Change.DELETE)
def served(tx: Transaction, server: ShareServer) -> Iterator[Dependent]:
    for table in (SHARES, REPLICAS, GROUPS):
        if held := table.first(tx, share_server_id=server.id):
            reason = f"Share server {server.id} still has shares: it serves {table.noun} {held.id}."
            yield Dependent(held, reason)
