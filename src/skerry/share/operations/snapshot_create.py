from skerry.core.operations import operation, step
from skerry.share import secondaries
from skerry.share.located import store_copy
from skerry.share.operations.steps import SnapshotJob, discard_snapshot, place
from skerry.share.statuses import SNAPSHOT_LIFECYCLE
from skerry.share.tables import SHARES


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
    served = at.driver.create_snapshot(at.snapshot(job.current()), at.server)
    with job.write() as (tx, snapshot):
        SNAPSHOT_LIFECYCLE.settle(tx, store_copy(tx, snapshot, at.share.id, served), "available")
        secondaries.follow(tx, SHARES.get(tx, snapshot.share_id))
