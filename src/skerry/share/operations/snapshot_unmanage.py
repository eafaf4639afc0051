from skerry.core.operations import operation
from skerry.core.refusals import refusable
from skerry.share.operations.steps import SnapshotJob, forget_snapshot, release_snapshot
from skerry.share.statuses import SNAPSHOT_LIFECYCLE


@operation(
    "share.snapshot.unmanage.v1",
    SNAPSHOT_LIFECYCLE,
    during="unmanage_starting",
    failed="unmanage_error",
)
def unmanage_snapshot(job: SnapshotJob) -> None:
    refusable(release_snapshot, job)
    forget_snapshot(job)
