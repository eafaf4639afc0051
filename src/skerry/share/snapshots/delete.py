"""Deleting a snapshot. The rules in `dependents.py` refuse one that a share is using."""

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.operations import ignore_failure, operation
from skerry.core.refusals import refusable
from skerry.share.jobs import SnapshotJob
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_snapshot, require_reachable
from skerry.share.snapshots.steps import discard_snapshot, forget_snapshot
from skerry.share.tables import SHARES, SNAPSHOT_LIFECYCLE


def delete_snapshot(ctx: Context[ShareService], snapshot_id: str, *, force: bool = False) -> None:
    snapshot = get_snapshot(ctx, snapshot_id)
    ctx.service.dependents.require_none(ctx.tx, snapshot, Change.DELETE)
    if force:
        snapshot = SNAPSHOT_LIFECYCLE.reset(ctx.tx, snapshot, "error")
    operation = force_delete_snapshot_operation if force else delete_snapshot_operation
    require_reachable(ctx, SHARES.get(ctx.tx, snapshot.share_id))
    ctx.service.engine.start(ctx.tx, operation, snapshot)


@operation(
    "share.snapshot.delete.v1", SNAPSHOT_LIFECYCLE, during="deleting", failed="error_deleting"
)
def delete_snapshot_operation(job: SnapshotJob) -> None:
    refusable(discard_snapshot, job)
    forget_snapshot(job)


@operation(
    "share.snapshot.force_delete.v1", SNAPSHOT_LIFECYCLE, during="deleting", failed="error_deleting"
)
def force_delete_snapshot_operation(job: SnapshotJob) -> None:
    ignore_failure(discard_snapshot, job)
    forget_snapshot(job)
