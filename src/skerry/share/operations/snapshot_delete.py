from skerry.core.operations import ignore_failure, operation
from skerry.core.refusals import refusable
from skerry.share.operations.steps import SnapshotJob, discard_snapshot, forget_snapshot
from skerry.share.statuses import SNAPSHOT_LIFECYCLE


@operation(
    "share.snapshot.delete.v1", SNAPSHOT_LIFECYCLE, during="deleting", failed="error_deleting"
)
def delete_snapshot(job: SnapshotJob) -> None:
    refusable(discard_snapshot, job)
    forget_snapshot(job)


@operation(
    "share.snapshot.force_delete.v1", SNAPSHOT_LIFECYCLE, during="deleting", failed="error_deleting"
)
def force_delete_snapshot(job: SnapshotJob) -> None:
    ignore_failure(discard_snapshot, job)
    forget_snapshot(job)
