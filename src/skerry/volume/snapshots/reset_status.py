"""Setting a snapshot's status by hand."""

from msgspec import Struct

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Text
from skerry.volume.service import VolumeService
from skerry.volume.tables import SNAPSHOT_LIFECYCLE, SNAPSHOTS, VOLUMES, Snapshot


class StatusUpdate(Struct):
    status: str
    progress: Text | None = None


def reset_snapshot_status(ctx: Context[VolumeService], snapshot_id: str, status: str) -> Snapshot:
    snapshot = ctx.owned(SNAPSHOTS, snapshot_id)
    if snapshot.status == "restoring" and VOLUMES.get(ctx.tx, snapshot.volume_id).operation_id:
        raise Conflict(f"Snapshot {snapshot.id} is restoring. That will finish or roll back.")
    if status.lower() == "available" and snapshot.pool is None:
        raise Invalid(f"Snapshot {snapshot.id} is in no pool, so it cannot be available.")
    events.emit(ctx.tx, "volume.snapshot.reset_status.end", snapshot)
    return SNAPSHOT_LIFECYCLE.reset(ctx.tx, snapshot, status)


def update_snapshot_status(
    ctx: Context[VolumeService], snapshot_id: str, update: StatusUpdate
) -> None:
    """Accept the status and progress that another service reports.

    No operation of Skerry's waits for such a report, so it applies only to a snapshot that an
    administrator has reset to `creating` or `deleting`.
    """
    snapshot = ctx.owned(SNAPSHOTS, snapshot_id)
    if snapshot.operation_id or snapshot.group_snapshot_id or snapshot.pool is None:
        raise Invalid(f"Skerry itself keeps the status of snapshot {snapshot.id}.")
    if snapshot.status not in ("creating", "deleting"):
        raise Invalid(f"Snapshot {snapshot.id} is {snapshot.status}, not creating or deleting.")
    if update.status != snapshot.status:
        snapshot = SNAPSHOT_LIFECYCLE.move(ctx.tx, snapshot, update.status)
    SNAPSHOTS.update(ctx.tx, snapshot, progress=update.progress or snapshot.progress)
