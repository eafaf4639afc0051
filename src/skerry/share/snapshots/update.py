"""Changing a snapshot's name or description."""

from skerry.core import events
from skerry.core.context import Context
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_snapshot
from skerry.share.tables import SNAPSHOTS, Snapshot
from skerry.storage.name_fields import NameChanges


def update_snapshot(ctx: Context[ShareService], snapshot_id: str, body: NameChanges) -> Snapshot:
    snapshot = get_snapshot(ctx, snapshot_id)
    events.emit(ctx.tx, "share.snapshot.update.end", snapshot)
    return SNAPSHOTS.update(ctx.tx, snapshot, **body.changes)
