from skerry.core.operations import operation, remove, step, waiting_step
from skerry.core.service import unneeded
from skerry.volume.operations.steps import VolumeJob, await_parts, discard, discard_replica
from skerry.volume.tables import LIFECYCLE, SNAPSHOTS


@operation("volume.delete.v1", LIFECYCLE, during="deleting", failed="error_deleting")
def delete(job: VolumeJob) -> None:
    await_snapshots(job)
    drop_replica(job)
    discard(job)
    remove(job)


@waiting_step
def await_snapshots(job: VolumeJob) -> None:
    await_parts(job, lambda tx: SNAPSHOTS.all(tx, volume_id=job.id))


@step
def drop_replica(job: VolumeJob) -> None:
    unneeded(job)
    discard_replica(job)
