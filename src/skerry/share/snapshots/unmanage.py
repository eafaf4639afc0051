"""Unmanaging a snapshot: removing Skerry's record of it, and leaving its data."""

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Forbidden, WrongStatus, translate_error
from skerry.core.operations import operation
from skerry.core.refusals import refusable
from skerry.share.jobs import SnapshotJob
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_snapshot
from skerry.share.shares.unmanage import require_may_unmanage
from skerry.share.snapshots.steps import forget_snapshot, release_snapshot
from skerry.share.tables import SHARES, SNAPSHOT_LIFECYCLE


def unmanage_snapshot(
    ctx: Context[ShareService], snapshot_id: str, *, allow_share_servers: bool
) -> None:
    snapshot = get_snapshot(ctx, snapshot_id)
    require_may_unmanage(
        ctx, SHARES.get(ctx.tx, snapshot.share_id), allow_share_servers=allow_share_servers
    )
    ctx.service.dependents.require_none(ctx.tx, snapshot, Change.DELETE)
    with translate_error(WrongStatus, Forbidden):
        ctx.service.engine.start(ctx.tx, unmanage_snapshot_operation, snapshot)


@operation(
    "share.snapshot.unmanage.v1",
    SNAPSHOT_LIFECYCLE,
    during="unmanage_starting",
    failed="unmanage_error",
)
def unmanage_snapshot_operation(job: SnapshotJob) -> None:
    refusable(release_snapshot, job)
    forget_snapshot(job)
