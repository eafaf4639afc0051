"""Recording in their rows that a share's other instances are behind, or have failed to sync."""

from skerry.core import messages
from skerry.core.database import Transaction
from skerry.core.table import new_id
from skerry.share.tables import REPLICA_LIFECYCLE, REPLICAS, Replica, Share


def schedule_sync(tx: Transaction, share: Share) -> None:
    """After a share has changed, give its replicas its size and make their next sync due now."""
    for replica in REPLICAS.all(tx, share_id=share.id) if share.replication_type else ():
        REPLICAS.update(tx, replica, size=share.charged_size, due_at=tx.now)


def record_sync_failure(tx: Transaction, replica: Replica, reason: str) -> Replica:
    """Store why a sync failed. The owner gets one message, however often it then fails again."""
    if replica.fault is None:
        messages.create(tx, "share.replica.sync", REPLICAS.noun, replica, reason)
    return REPLICAS.update(tx, replica, fault=reason)


def cancel_pending_promotion(tx: Transaction, share_id: str) -> None:
    """Make a replica that was being promoted a secondary again.

    It may have taken writes already, so it gets a `rescue_id` and its next sync looks for them.
    """
    for replica in REPLICAS.all(tx, share_id=share_id, status="replication_change"):
        changes = {"state": "out_of_sync", "rescue_id": replica.rescue_id or new_id()}
        REPLICA_LIFECYCLE.move(tx, replica, "available", due_at=tx.now, **changes)


def invalidate_migration_target(tx: Transaction, share_id: str) -> None:
    """Make sure that a migration can only be cancelled, because a status was reset.

    After a reset the target may lack writes that no later step would send.
    """
    for target in REPLICAS.all(tx, REPLICAS.c.migration.is_not(None), share_id=share_id):
        REPLICAS.update(tx, target, synced_at=None)
