"""Creating the replica of a volume."""

from skerry.core.database import Transaction
from skerry.core.operations import operation, step, stored_as
from skerry.volume.disks import locate_disk
from skerry.volume.jobs import ReplicaJob
from skerry.volume.quiesce import temporary_snapshot
from skerry.volume.service import VolumeService
from skerry.volume.tables import REPLICA_LIFECYCLE, REPLICAS, VOLUMES, Replica, Volume


def ensure_replica(service: VolumeService, tx: Transaction, volume: Volume) -> None:
    """Start to create the replica of a volume that should have one and does not."""
    if volume.replica_pool and not REPLICAS.first(tx, volume_id=volume.id):
        replica = Replica(
            project_id=volume.project_id,
            status="copying",
            volume_id=volume.id,
            pool=volume.replica_pool,
        )
        service.engine.create(tx, create_replica_operation, replica)


@operation("volume.replica.create.v1", REPLICA_LIFECYCLE, during="copying", failed="error")
def create_replica_operation(job: ReplicaJob) -> None:
    copy_to_replica(job)


@step
@stored_as("copy")
def copy_to_replica(job: ReplicaJob) -> None:
    with job.read() as (tx, replica):
        started_at, volume = tx.now, VOLUMES.get(tx, replica.volume_id)
    with temporary_snapshot(job.service, volume, replica.id) as source:
        locate_disk(job.service, replica).with_key(volume.encryption_key).copy_from(source)
    with job.write() as (tx, replica):
        REPLICA_LIFECYCLE.settle(tx, replica, "active", copied_at=started_at)
