"""Deleting a snapshot."""

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.operations import operation, remove
from skerry.core.refusals import refusable
from skerry.volume.jobs import SnapshotJob
from skerry.volume.service import VolumeService
from skerry.volume.snapshots.lookup import require_no_group_snapshot, require_snapshot_removable
from skerry.volume.snapshots.reset_status import reset_snapshot_status
from skerry.volume.snapshots.steps import delete_snapshot_disk
from skerry.volume.tables import SNAPSHOT_LIFECYCLE, SNAPSHOTS, Snapshot


def delete_snapshot(ctx: Context[VolumeService], snapshot_id: str, *, force: bool = False) -> None:
    require_no_group_snapshot(snapshot := ctx.owned(SNAPSHOTS, snapshot_id))
    if force:
        snapshot = reset_snapshot_status(ctx, snapshot_id, "error")
    start_deleting_snapshot(ctx.service, ctx.tx, snapshot)


def start_deleting_snapshot(service: VolumeService, tx: Transaction, snapshot: Snapshot) -> None:
    """Delete a snapshot, whether by itself or along with its volume or its group snapshot."""
    require_snapshot_removable(service, tx, snapshot)
    if snapshot.managed_from and snapshot.pool and snapshot.progress != "100%":
        raise Invalid(
            f"Snapshot {snapshot.id} may hold the disk that it was to manage. Unmanage it."
        )
    service.engine.start(tx, delete_snapshot_operation, snapshot)


@operation(
    "volume.snapshot.delete.v1", SNAPSHOT_LIFECYCLE, during="deleting", failed="error_deleting"
)
def delete_snapshot_operation(job: SnapshotJob) -> None:
    refusable(delete_snapshot_disk, job)
    remove(job)
