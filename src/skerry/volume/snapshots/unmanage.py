"""Unmanaging a snapshot, which deletes its row and leaves its disk in the pool."""

from functools import partial

from skerry.core.context import Context
from skerry.core.operations import operation, remove
from skerry.core.refusals import refusable
from skerry.volume.jobs import SnapshotJob
from skerry.volume.manageable.steps import unmanage_disk
from skerry.volume.service import VolumeService
from skerry.volume.snapshots.lookup import require_no_group_snapshot, require_snapshot_removable
from skerry.volume.tables import SNAPSHOT_LIFECYCLE, SNAPSHOTS, VOLUMES
from skerry.volume.types.encryption import require_unencrypted


def unmanage_snapshot(ctx: Context[VolumeService], snapshot_id: str) -> None:
    require_no_group_snapshot(snapshot := ctx.owned(SNAPSHOTS, snapshot_id))
    volume = VOLUMES.get(ctx.tx, snapshot.volume_id)
    require_unencrypted(volume, "unmanaging its snapshot would lose the key")
    require_snapshot_removable(ctx.service, ctx.tx, snapshot)
    ctx.service.engine.start(ctx.tx, unmanage_snapshot_operation, snapshot)


@operation(
    "volume.snapshot.unmanage.v1", SNAPSHOT_LIFECYCLE, during="unmanaging", failed="error_deleting"
)
def unmanage_snapshot_operation(job: SnapshotJob) -> None:
    refusable(partial(unmanage_disk, prefix="_snapshot-"), job)
    remove(job)
