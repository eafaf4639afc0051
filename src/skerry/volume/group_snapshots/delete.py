"""Deleting a group snapshot, with all its member snapshots."""

from skerry.core.context import Context
from skerry.core.operations import operation, remove, wait_for_children, waiting_step
from skerry.volume.jobs import GroupSnapshotJob
from skerry.volume.service import VolumeService
from skerry.volume.snapshots.delete import start_deleting_snapshot
from skerry.volume.tables import GROUP_SNAPSHOT_LIFECYCLE, GROUP_SNAPSHOTS, SNAPSHOTS


def delete_group_snapshot(ctx: Context[VolumeService], group_snapshot_id: str) -> None:
    service, tx, group_snapshot = ctx.service, ctx.tx, ctx.owned(GROUP_SNAPSHOTS, group_snapshot_id)
    service.engine.start(tx, delete_group_snapshot_operation, group_snapshot)
    not_deleting = SNAPSHOTS.c.status != "deleting"
    for snapshot in SNAPSHOTS.all(tx, not_deleting, group_snapshot_id=group_snapshot.id):
        start_deleting_snapshot(service, tx, snapshot)


@operation(
    "volume.group_snapshot.delete.v1",
    GROUP_SNAPSHOT_LIFECYCLE,
    during="deleting",
    failed="error_deleting",
)
def delete_group_snapshot_operation(job: GroupSnapshotJob) -> None:
    await_snapshots(job)
    remove(job)


@waiting_step
def await_snapshots(job: GroupSnapshotJob) -> None:
    wait_for_children(job, lambda tx: SNAPSHOTS.all(tx, group_snapshot_id=job.id))
