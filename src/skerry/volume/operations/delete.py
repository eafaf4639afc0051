from functools import partial

from skerry.core.operations import operation, remove, step, waiting_step
from skerry.core.refusals import refusable
from skerry.core.service import require_no_dependents
from skerry.volume.operations.replicate import provide_replica
from skerry.volume.operations.steps import VolumeJob, await_parts, discard, discard_replica
from skerry.volume.tables import LIFECYCLE, SNAPSHOTS


@operation("volume.delete.v1", LIFECYCLE, during="deleting", failed="error_deleting")
def delete(job: VolumeJob) -> None:
    for action in (await_snapshots, drop_replica, discard):
        refusable(action, job, partial(provide_replica, job.service))
    remove(job)


@waiting_step
def await_snapshots(job: VolumeJob) -> None:
    await_parts(job, lambda tx: SNAPSHOTS.all(tx, volume_id=job.id))


@step
def drop_replica(job: VolumeJob) -> None:
    require_no_dependents(job)
    discard_replica(job)
