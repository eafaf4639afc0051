from skerry.core.operations import operation, remove, waiting_step
from skerry.volume.operations.steps import GroupSnapshotJob, await_parts
from skerry.volume.tables import GROUP_SNAPSHOT_LIFECYCLE, SNAPSHOTS


@operation(
    "volume.group_snapshot.delete.v1",
    GROUP_SNAPSHOT_LIFECYCLE,
    during="deleting",
    failed="error_deleting",
)
def delete_group_snapshot(job: GroupSnapshotJob) -> None:
    await_snapshots(job)
    remove(job)


@waiting_step
def await_snapshots(job: GroupSnapshotJob) -> None:
    await_parts(job, lambda tx: SNAPSHOTS.all(tx, group_snapshot_id=job.id))
