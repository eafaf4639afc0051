"""Changes to the rows of a share's other instances, which requests and operations both make."""

from msgspec import structs

from skerry.core import messages
from skerry.core.database import Transaction
from skerry.core.table import new_id
from skerry.share.statuses import REPLICA_LIFECYCLE, SNAPSHOT_LIFECYCLE
from skerry.share.tables import PLACE, REPLICAS, SHARES, SNAPSHOTS, Replica, Share


def follow(tx: Transaction, share: Share) -> None:
    """Give the secondaries the share's size, and have them catch up soon."""
    for replica in REPLICAS.all(tx, share_id=share.id) if share.replication_type else ():
        REPLICAS.update(tx, replica, size=share.charged_size, due_at=tx.now)


def exchange(tx: Transaction, share: Share, replica: Replica) -> tuple[Share, Replica]:
    """Make another instance the active one. Return the share, and the instance that it left."""
    REPLICAS.delete(tx, replica)
    former = structs.replace(
        replica,
        id=share.instance_id,
        status="available",
        state="out_of_sync",
        fault=None,
        due_at=tx.now,
        rescue_id=new_id(),
        **{name: getattr(share, name) for name in PLACE},
    )
    former = REPLICAS.insert(tx, former)
    place = {name: getattr(replica, name) for name in PLACE}
    share = SHARES.update(tx, share, instance_id=replica.id, is_frozen=False, **place)
    for snapshot in SNAPSHOTS.all(tx, share_id=share.id):
        location = snapshot.copies.get(replica.id)
        snapshot = SNAPSHOTS.update(tx, snapshot, type_id=share.type_id, location=location)
        if snapshot.status == "available" and location is None:
            SNAPSHOT_LIFECYCLE.reset(tx, snapshot, "error")
            text = "The snapshot had not reached the promoted replica. It returns with the old one."
            messages.leave(tx, "share.replica.promote", SNAPSHOTS.noun, snapshot, text)
    return share, former


def call_off_promotion(tx: Transaction, share_id: str) -> None:
    """The replica may have taken writes already, so its next sync looks for them."""
    for replica in REPLICAS.all(tx, share_id=share_id, status="replication_change"):
        doubts = {"state": "out_of_sync", "rescue_id": replica.rescue_id or new_id()}
        REPLICA_LIFECYCLE.move(tx, replica, "available", due_at=tx.now, **doubts)


def call_off_migration(tx: Transaction, share_id: str) -> None:
    """After a reset the target may lack writes for good, so its migration can only be cancelled."""
    for target in REPLICAS.all(tx, REPLICAS.c.migration.is_not(None), share_id=share_id):
        REPLICAS.update(tx, target, synced_at=None)


def note_trouble(tx: Transaction, replica: Replica, reason: str) -> Replica:
    """Tell the owner once, however often a sync then fails."""
    if replica.fault is None:
        messages.leave(tx, "share.replica.sync", REPLICAS.noun, replica, reason)
    return REPLICAS.update(tx, replica, fault=reason)
