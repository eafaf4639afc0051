from skerry.core import events
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Flag, boolean
from skerry.volume import operations, orders, placing, quotas
from skerry.volume.labels import Labelled, Metadata, require_few
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    VOLUMES,
    Snapshot,
    Volume,
    changeable,
)


class NewSnapshot(Labelled, kw_only=True):
    volume_id: str | None
    force: Flag | None = None


def create(ctx: Context[VolumeService], new: NewSnapshot, *, attached: bool = False) -> Snapshot:
    """`attached` allows one of a volume that is in use, as the request's `force` does."""
    volume = changeable(ctx, new.volume_id or "None")
    forced = boolean(new.force or False, "force")
    if volume.status == "in-use" and not (attached or forced):
        raise Invalid(f"Volume {volume.id} is in-use, so a snapshot of it needs 'force'.")
    snapshot = draft(ctx, volume, new, volume.size)
    placing.require_room(ctx.service, ctx.tx, volume.pool, snapshot.size)
    return ctx.service.engine.create(ctx.tx, operations.create_snapshot, snapshot)


def draft(ctx: Context[VolumeService], volume: Volume, labelled: Labelled, size: int) -> Snapshot:
    """Return a snapshot that the volume's status and its project's quota allow."""
    if volume.status not in ("available", "in-use"):
        raise Invalid(f"Volume {volume.id} is {volume.status}, and must be available or in-use.")
    orders.require_thawed(ctx.tx, volume.pool)
    snapshot = Snapshot(
        project_id=volume.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        volume_id=volume.id,
        type_id=volume.type_id,
        pool=volume.pool,
        name=labelled.labels[0],
        description=labelled.labels[1],
        metadata=labelled.metadata or {},
        size=size,
        bootable=volume.bootable,
        image_metadata=volume.image_metadata,
    )
    quotas.admit(ctx.service, ctx.tx, SNAPSHOTS.charges(snapshot))
    return snapshot


def update(ctx: Context[VolumeService], snapshot_id: str, **changes: object) -> Snapshot:
    snapshot = ctx.owned(SNAPSHOTS, snapshot_id)
    events.emit(ctx.tx, "volume.snapshot.update.end", snapshot)
    return SNAPSHOTS.update(ctx.tx, snapshot, **changes)


def set_metadata(ctx: Context[VolumeService], snapshot_id: str, wanted: Metadata) -> Metadata:
    return update(ctx, snapshot_id, metadata=require_few(wanted)).metadata


def delete(ctx: Context[VolumeService], snapshot_id: str, *, force: bool = False) -> None:
    require_no_group(snapshot := ctx.owned(SNAPSHOTS, snapshot_id))
    if force:
        snapshot = reset_status(ctx, snapshot_id, "error")
    begin_deleting(ctx.service, ctx.tx, snapshot)


def begin_deleting(service: VolumeService, tx: Transaction, snapshot: Snapshot) -> None:
    require_removable(service, tx, snapshot)
    if snapshot.managed_from and snapshot.pool and snapshot.progress != "100%":
        raise Invalid(
            f"Snapshot {snapshot.id} may hold the disk that it was to manage. Unmanage it."
        )
    service.engine.start(tx, operations.delete_snapshot, snapshot)


def reset_status(ctx: Context[VolumeService], snapshot_id: str, status: str) -> Snapshot:
    snapshot = ctx.owned(SNAPSHOTS, snapshot_id)
    if snapshot.status == "restoring" and VOLUMES.get(ctx.tx, snapshot.volume_id).operation_id:
        raise Conflict(f"Snapshot {snapshot.id} is restoring. That will finish or roll back.")
    if status.lower() == "available" and snapshot.pool is None:
        raise Invalid(f"Snapshot {snapshot.id} is in no pool, so it cannot be available.")
    events.emit(ctx.tx, "volume.snapshot.reset_status.end", snapshot)
    return SNAPSHOT_LIFECYCLE.reset(ctx.tx, snapshot, status)


def report(
    ctx: Context[VolumeService], snapshot_id: str, status: str, progress: str | None
) -> None:
    """Take word from outside of a snapshot that an administrator has put in a passing status."""
    snapshot = ctx.owned(SNAPSHOTS, snapshot_id)
    if snapshot.operation_id or snapshot.group_snapshot_id or snapshot.pool is None:
        raise Invalid(f"Skerry itself keeps the status of snapshot {snapshot.id}.")
    if snapshot.status not in ("creating", "deleting"):
        raise Invalid(f"Snapshot {snapshot.id} is {snapshot.status}, not creating or deleting.")
    if status != snapshot.status:
        snapshot = SNAPSHOT_LIFECYCLE.move(ctx.tx, snapshot, status)
    SNAPSHOTS.update(ctx.tx, snapshot, progress=progress or snapshot.progress)


def require_no_group(snapshot: Snapshot) -> None:
    if snapshot.group_snapshot_id:
        raise Invalid(
            f"Snapshot {snapshot.id} is part of group snapshot {snapshot.group_snapshot_id}."
        )


def require_removable(service: VolumeService, tx: Transaction, snapshot: Snapshot) -> None:
    orders.require_thawed(tx, snapshot.pool)
    service.dependents.require_none(tx, snapshot, Change.DELETE)
