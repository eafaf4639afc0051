from skerry.core.operations import operation, step
from skerry.share.located import store_exports
from skerry.share.operations.steps import SnapshotJob, discard_snapshot, place
from skerry.share.tables import SNAPSHOT_LIFECYCLE


@operation(
    "share.snapshot.create.v1",
    SNAPSHOT_LIFECYCLE,
    during="creating",
    failed="error",
    undo=discard_snapshot,
)
def create_snapshot(job: SnapshotJob) -> None:
    take(job)


@step
def take(job: SnapshotJob) -> None:
    at = place(job)
    instance = at.snapshot(job.current())
    served = at.driver.create_snapshot(instance, at.server)
    with job.write() as (tx, snapshot):
        store_exports(tx, instance.id, served.export_paths)
        SNAPSHOT_LIFECYCLE.settle(tx, snapshot, "available", location=served.location)
