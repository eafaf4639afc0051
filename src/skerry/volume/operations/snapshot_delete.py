from skerry.core.operations import operation, remove
from skerry.core.refusals import refusable
from skerry.volume.operations.steps import SnapshotJob, discard_snapshot
from skerry.volume.tables import SNAPSHOT_LIFECYCLE


@operation(
    "volume.snapshot.delete.v1", SNAPSHOT_LIFECYCLE, during="deleting", failed="error_deleting"
)
def delete_snapshot(job: SnapshotJob) -> None:
    refusable(discard_snapshot, job)
    remove(job)
