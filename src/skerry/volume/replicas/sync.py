"""Bringing replicas up to date, at the interval that the settings give."""

from datetime import timedelta

from skerry.core.database import Transaction
from skerry.core.operations import operation
from skerry.volume.jobs import ReplicaJob
from skerry.volume.replicas.create import copy_to_replica, create_replica_operation
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    REPLICA_LIFECYCLE,
    REPLICAS,
    USABLE_STATUSES,
    VOLUMES,
    Replica,
    Volume,
)


def sync_due_replicas(service: VolumeService) -> None:
    """Copy again each volume that may have changed, once its interval has passed."""
    with service.db.read() as tx:  # Usually none is due, and then no write lock is needed.
        if not _due_replicas(service, tx):
            return
    with service.db.write() as tx:
        for replica in _due_replicas(service, tx):
            has_copy = replica.status != "error"
            copy_again = sync_replica_operation if has_copy else create_replica_operation
            service.engine.start(tx, copy_again, replica)


def _due_replicas(service: VolumeService, tx: Transaction) -> list[Replica]:
    cutoff = tx.now - timedelta(seconds=service.settings.replication_interval)
    idle = REPLICAS.all(tx, REPLICAS.c.updated_at <= cutoff, operation_id=None)
    return [each for each in idle if _needs_sync(each, VOLUMES.get(tx, each.volume_id))]


def _needs_sync(replica: Replica, volume: Volume) -> bool:
    if volume.status not in USABLE_STATUSES:
        return False
    if replica.status != "active" or replica.copied_at is None:
        return True
    return volume.status != "available" or volume.updated_at > replica.copied_at


@operation("volume.replica.update.v1", REPLICA_LIFECYCLE, during="active", failed="active-stopped")
def sync_replica_operation(job: ReplicaJob) -> None:
    """Replace the replica's data. The last copy stays usable until the next is complete."""
    copy_to_replica(job)
