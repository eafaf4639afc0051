"""An administrator's reset of a share's status."""

from skerry.core.context import Context
from skerry.share.instance_sync.state import (
    cancel_pending_promotion,
    invalidate_migration_target,
    schedule_sync,
)
from skerry.share.service import ShareService
from skerry.share.shares.ownership import cancel_transfer
from skerry.share.tables import SHARE_LIFECYCLE, SHARES, SNAPSHOT_LIFECYCLE, SNAPSHOTS, Share


def reset_share_status(ctx: Context[ShareService], share: Share, status: str) -> None:
    """Set a share's status. That ends any operation on it, so give back what that had claimed."""
    share = cancel_transfer(ctx.tx, share)
    for snapshot in SNAPSHOTS.all(ctx.tx, share_id=share.id, status="restoring"):
        SNAPSHOT_LIFECYCLE.move(ctx.tx, snapshot, "available")
    cancel_pending_promotion(ctx.tx, share.id)
    share = SHARE_LIFECYCLE.reset(ctx.tx, SHARES.update(ctx.tx, share, wanted_size=None), status)
    schedule_sync(ctx.tx, share)
    invalidate_migration_target(ctx.tx, share.id)
