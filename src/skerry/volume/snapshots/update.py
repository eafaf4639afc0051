"""Changing a snapshot's name, description or metadata."""

from skerry.core import events
from skerry.core.context import Context
from skerry.volume.metadata import Metadata, limit_metadata
from skerry.volume.service import VolumeService
from skerry.volume.tables import SNAPSHOTS, Snapshot


def update_snapshot(ctx: Context[VolumeService], snapshot_id: str, **changes: object) -> Snapshot:
    snapshot = ctx.owned(SNAPSHOTS, snapshot_id)
    events.emit(ctx.tx, "volume.snapshot.update.end", snapshot)
    return SNAPSHOTS.update(ctx.tx, snapshot, **changes)


def set_snapshot_metadata(
    ctx: Context[VolumeService], snapshot_id: str, metadata: Metadata
) -> Metadata:
    return update_snapshot(ctx, snapshot_id, metadata=limit_metadata(metadata)).metadata
