from skerry.core.operations import operation, step
from skerry.share.located import store_copy
from skerry.share.operations.steps import SnapshotJob, place, record_access, release_snapshot
from skerry.share.statuses import SNAPSHOT_LIFECYCLE


@operation(
    "share.snapshot.manage.v1",
    SNAPSHOT_LIFECYCLE,
    during="manage_starting",
    failed="manage_error",
    undo=release_snapshot,
)
def manage_snapshot(job: SnapshotJob) -> None:
    take_over(job)


@step
def take_over(job: SnapshotJob) -> None:
    at, snapshot = place(job), job.current()
    instance = at.snapshot(snapshot)
    served = at.backend.adopting().manage_existing_snapshot(
        instance, snapshot.location or "", snapshot.driver_options, at.server
    )
    with job.write() as (tx, snapshot):
        snapshot = store_copy(tx, snapshot, at.share.id, served)
        record_access(tx, snapshot, served.access)
        SNAPSHOT_LIFECYCLE.settle(tx, snapshot, "available", size=served.size_gib)
