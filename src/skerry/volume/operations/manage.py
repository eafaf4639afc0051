"""Taking on a disk that an administrator has left in a pool. A failure puts it back."""

from skerry.core.operations import operation, step
from skerry.volume.located import locate
from skerry.volume.operations.replicate import provide_replica
from skerry.volume.operations.snapshot_create import mark_whole
from skerry.volume.operations.steps import SnapshotJob, VolumeJob, leave_pool
from skerry.volume.tables import LIFECYCLE, SNAPSHOT_LIFECYCLE, Volume


def undo(job: VolumeJob | SnapshotJob) -> None:
    put_back(job)
    leave_pool(job)


@operation("volume.manage.v1", LIFECYCLE, during="managing", failed="error_managing", undo=undo)
def manage(job: VolumeJob) -> None:
    take_over(job)
    mark_available(job)


@operation(
    "volume.snapshot.manage.v1", SNAPSHOT_LIFECYCLE, during="creating", failed="error", undo=undo
)
def manage_snapshot(job: SnapshotJob) -> None:
    take_over(job)
    mark_whole(job)


@step
def take_over(job: VolumeJob | SnapshotJob) -> None:
    at = locate(job.service, record := job.current())
    at.driver.manage(at.disk, record.managed_from or "")
    at.driver.extend(at.disk, record.size, thick=isinstance(record, Volume) and record.thick)


@step
def mark_available(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        provide_replica(job.service, tx, LIFECYCLE.settle(tx, volume, "available"))


@step
def put_back(job: VolumeJob | SnapshotJob) -> None:
    if (record := job.current()).pool:
        at = locate(job.service, record)
        at.driver.unmanage(at.disk, record.managed_from or "")
