from skerry.core.operations import operation, step
from skerry.volume.located import disk_of, held_still, volume_of
from skerry.volume.operations.steps import SnapshotJob, discard_snapshot, leave_pool
from skerry.volume.tables import SNAPSHOT_LIFECYCLE


def undo(job: SnapshotJob) -> None:
    discard_snapshot(job)
    leave_pool(job)


@operation(
    "volume.snapshot.create.v1", SNAPSHOT_LIFECYCLE, during="creating", failed="error", undo=undo
)
def create_snapshot(job: SnapshotJob) -> None:
    take(job)
    mark_whole(job)


@step
def take(job: SnapshotJob) -> None:
    with job.read() as (tx, snapshot):
        source = volume_of(job.service, tx, snapshot)
    with held_still(job.service, [snapshot.volume_id]):
        source.driver.create_snapshot(disk_of(snapshot), source.disk)


@step
def mark_whole(job: SnapshotJob) -> None:
    with job.write() as (tx, snapshot):
        SNAPSHOT_LIFECYCLE.settle(tx, snapshot, "available", progress="100%")
