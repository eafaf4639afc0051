"""Deleting a replica, which is part of an operation on its volume."""

from skerry.core.operations import step
from skerry.core.service import require_no_dependents
from skerry.volume.disks import locate_disk
from skerry.volume.jobs import VolumeJob
from skerry.volume.quiesce import delete_temporary_snapshot
from skerry.volume.tables import REPLICAS


def delete_replica(job: VolumeJob, *, unless_in: str | None = None) -> None:
    """Delete the volume's replica, unless it is in the pool `unless_in`.

    A sync that is running ends first, and one that is still queued never runs.
    """
    with job.read() as (tx, volume):
        replica = REPLICAS.first(tx, volume_id=volume.id)
    if replica is None:
        return
    with job.service.engine.locks.hold(replica.id):
        delete_temporary_snapshot(job.service, volume, replica.id)
        if replica.pool != unless_in:
            locate_disk(job.service, replica).delete()
            with job.write() as (tx, _):
                REPLICAS.delete_all(tx, id=replica.id)


@step
def drop_replica(job: VolumeJob) -> None:
    """Delete the replica of a volume that is being removed, unless something needs the volume."""
    require_no_dependents(job)
    delete_replica(job)
