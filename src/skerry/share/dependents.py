"""The rules that refuse to delete a share, snapshot, replica, group or server that is needed."""

from collections.abc import Iterator

from skerry.core.database import Transaction
from skerry.core.dependents import Change, Dependent, protects
from skerry.core.errors import Forbidden
from skerry.core.lifecycle import is_held
from skerry.share.tables import (
    BACKUPS,
    GROUP_SNAPSHOTS,
    GROUPS,
    LOCKS,
    REPLICAS,
    RULES,
    SERVERS,
    SHARES,
    SNAPSHOTS,
    Group,
    Replica,
    Share,
    ShareBackup,
    ShareServer,
    Snapshot,
)


@protects(Share, Change.DELETE)
def deletion_locks(tx: Transaction, share: Share) -> Iterator[Dependent]:
    """A lock on one of a share's rules counts too, since the rule would go with the share."""
    if share.status != "creating":  # A create that fails must be able to remove what it made.
        for lock in LOCKS.all(tx, share_id=share.id, action="delete"):
            reason = f"Share {share.id} is locked against deletion, by resource lock {lock.id}."
            yield Dependent(lock, reason, Forbidden)


@protects(Share, Change.TRANSFER)
def locks_of_the_project(tx: Transaction, share: Share) -> Iterator[Dependent]:
    for lock in LOCKS.all(tx, share_id=share.id):
        yield Dependent(lock, f"Share {share.id} still has the resource lock {lock.id}.")


@protects(Share, Change.TRANSFER)
def work_under_way(tx: Transaction, share: Share) -> Iterator[Dependent]:
    for rule in RULES.all(tx, is_held(RULES), share_id=share.id):
        yield Dependent(rule, f"Access rule {rule.id} of the share is still {rule.status}.")
    for snapshot in SNAPSHOTS.all(tx, share_id=share.id):
        if snapshot.status != "available":
            reason = f"Snapshot {snapshot.id} is {snapshot.status}, and must be available."
            yield Dependent(snapshot, reason)
        yield from clones_being_made.find(tx, snapshot)


@protects(Share, Change.DELETE, Change.TRANSFER)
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


@protects(Share, Change.DELETE, Change.TRANSFER)
def backups(tx: Transaction, share: Share) -> Iterator[Dependent]:
    found = BACKUPS.all(tx, share_id=share.id)
    for backup in found:
        reason = f"Share {share.id} still has backups: {len(found)}. One is {backup.id}."
        yield Dependent(backup, reason, Forbidden)


@protects(ShareBackup, Change.DELETE)
def share_being_restored(tx: Transaction, backup: ShareBackup) -> Iterator[Dependent]:
    for share in SHARES.all(tx, is_held(SHARES), source_backup_id=backup.id):
        if share.status in ("backup_restoring", "creating"):
            yield Dependent(share, f"Share {share.id} is being restored from backup {backup.id}.")


@protects(Snapshot, Change.DELETE)
def clones_being_made(tx: Transaction, snapshot: Snapshot) -> Iterator[Dependent]:
    for clone in SHARES.all(tx, is_held(SHARES), snapshot_id=snapshot.id, status="creating"):
        yield Dependent(clone, f"Share {clone.id} is still being made from snapshot {snapshot.id}.")


@protects(Snapshot, Change.DELETE)
def share_being_reverted(tx: Transaction, snapshot: Snapshot) -> Iterator[Dependent]:
    """Protect the latest snapshot of a share that is reverting, even if its status was reset."""
    if share := SHARES.first(tx, is_held(SHARES), id=snapshot.share_id, status="reverting"):
        own = SNAPSHOTS.all(tx, share_id=share.id, group_snapshot_id=None)
        if own and own[-1].id == snapshot.id:
            yield Dependent(share, f"Share {share.id} is being reverted to snapshot {snapshot.id}.")


@protects(Replica, Change.DELETE)
def snapshots_held_nowhere_else(tx: Transaction, replica: Replica) -> Iterator[Dependent]:
    for snapshot in SNAPSHOTS.all(tx, share_id=replica.share_id):
        is_being_deleted = snapshot.operation_id and snapshot.status == "deleting"
        if snapshot.copies.keys() == {replica.id} and not is_being_deleted:
            yield Dependent(
                snapshot,
                f"Replica {replica.id} has the only copy of snapshot {snapshot.id}. "
                "Let the replica sync, or delete the snapshot first.",
            )


@protects(Group, Change.DELETE)
def group_members(tx: Transaction, group: Group) -> Iterator[Dependent]:
    for table in (GROUP_SNAPSHOTS, SHARES):
        if member := table.first(tx, group_id=group.id):
            yield Dependent(
                member, f"Share group {group.id} still has the {table.noun} {member.id}."
            )


@protects(ShareServer, Change.DELETE)
def users_of_server(tx: Transaction, server: ShareServer) -> Iterator[Dependent]:
    for table in (SHARES, REPLICAS, GROUPS):
        if user := table.first(tx, share_server_id=server.id):
            reason = f"Share server {server.id} still has shares: it serves {table.noun} {user.id}."
            yield Dependent(user, reason)


@protects(ShareServer, Change.DELETE)
def migration_of_server(tx: Transaction, server: ShareServer) -> Iterator[Dependent]:
    source = SERVERS.find(tx, server.source_server_id or "")
    if source and source.status == "server_migrating" and server.status == "server_migrating_to":
        yield Dependent(source, f"Share server {source.id} is being migrated to {server.id}.")
