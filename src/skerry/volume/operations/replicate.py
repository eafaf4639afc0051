"""Making a volume's replica, and bringing it up to date."""

from datetime import timedelta

from skerry.core.database import Transaction
from skerry.core.operations import operation, step
from skerry.volume.located import locate, still_copy
from skerry.volume.operations.steps import ReplicaJob
from skerry.volume.service import VolumeService
from skerry.volume.tables import AT_REST, REPLICA_LIFECYCLE, REPLICAS, VOLUMES, Replica, Volume


@operation("volume.replica.create.v1", REPLICA_LIFECYCLE, during="copying", failed="error")
def create_replica(job: ReplicaJob) -> None:
    copy(job)


@operation("volume.replica.update.v1", REPLICA_LIFECYCLE, during="active", failed="active-stopped")
def update_replica(job: ReplicaJob) -> None:
    """The last copy stays usable until the next is whole."""
    copy(job)


@step
def copy(job: ReplicaJob) -> None:
    with job.read() as (tx, replica):
        began, volume = tx.now, VOLUMES.get(tx, replica.volume_id)
    with still_copy(job.service, volume, replica.id) as source:
        locate(job.service, replica).copy_from(source)
    with job.write() as (tx, replica):
        REPLICA_LIFECYCLE.settle(tx, replica, "active", copied_at=began)


def provide_replica(service: VolumeService, tx: Transaction, volume: Volume) -> None:
    """Begin the replica of a volume that should have one and does not."""
    if volume.replica_pool and not REPLICAS.first(tx, volume_id=volume.id):
        replica = Replica(
            project_id=volume.project_id,
            status="copying",
            volume_id=volume.id,
            pool=volume.replica_pool,
        )
        service.engine.create(tx, create_replica, replica)


def update_replicas(service: VolumeService) -> None:
    """Copy again each volume that may have changed, once its interval has passed."""
    with service.db.read() as tx:
        if not _due(service, tx):
            return
    with service.db.write() as tx:
        for replica in _due(service, tx):
            is_whole = replica.status != "error"
            service.engine.start(tx, update_replica if is_whole else create_replica, replica)


def _due(service: VolumeService, tx: Transaction) -> list[Replica]:
    before = tx.now - timedelta(seconds=service.settings.replication_interval)
    rested = REPLICAS.all(tx, REPLICAS.c.updated_at <= before, operation_id=None)
    return [each for each in rested if _is_behind(each, VOLUMES.get(tx, each.volume_id))]


def _is_behind(replica: Replica, volume: Volume) -> bool:
    if volume.status not in AT_REST:
        return False
    if replica.status != "active" or replica.copied_at is None:
        return True
    return volume.status != "available" or volume.updated_at > replica.copied_at
