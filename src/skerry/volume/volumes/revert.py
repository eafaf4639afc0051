"""Reverting a volume to its latest snapshot."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Invalid
from skerry.core.operations import operation, step, stored_as
from skerry.core.refusals import refusable
from skerry.core.service import require_no_dependents
from skerry.volume.disks import disk_of, locate_disk
from skerry.volume.jobs import VolumeJob
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    VOLUME_LIFECYCLE,
    Volume,
    get_changeable_volume,
)
from skerry.volume.volumes.sources import boot_fields


class Revert(Struct):
    snapshot_id: str


def revert_volume(ctx: Context[VolumeService], volume_id: str, snapshot_id: str) -> None:
    tx, volume = ctx.tx, get_changeable_volume(ctx, volume_id)
    visible = list(filter(ctx.caller.may_access, SNAPSHOTS.all(tx, volume_id=volume.id)))
    latest = visible[-1] if visible else None
    if latest is None or latest.id != snapshot_id:
        which = f"which is {latest.id}" if latest else "and this one has none"
        raise Invalid(f"A volume can be reverted only to its latest snapshot, {which}.")
    if latest.size != volume.size:
        raise Invalid(f"Volume {volume.id} has grown since snapshot {latest.id} was taken.")
    ctx.service.dependents.require_none(tx, volume, Change.REPLACE)
    ctx.service.engine.start(tx, revert_volume_operation, volume)
    SNAPSHOT_LIFECYCLE.move(tx, latest, "restoring")


@step
def restore(job: VolumeJob) -> None:
    require_no_dependents(job, Change.REPLACE)
    with job.read() as (tx, volume):
        # Take the latest, since an administrator may have reset an earlier one to this status.
        snapshot = SNAPSHOTS.all(tx, volume_id=volume.id, status="restoring")[-1]
    location = locate_disk(job.service, volume)
    location.driver.revert(location.disk, disk_of(snapshot))
    location.driver.extend(location.disk, volume.size, thick=volume.thick)
    with job.write() as (tx, volume):
        _release_snapshot(tx, volume)
        VOLUME_LIFECYCLE.settle(tx, volume, "available", **boot_fields(snapshot))


@step
@stored_as("undo")
def undo_revert(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        _release_snapshot(tx, volume)


def _release_snapshot(tx: Transaction, volume: Volume) -> None:
    for snapshot in SNAPSHOTS.all(tx, volume_id=volume.id, status="restoring"):
        SNAPSHOT_LIFECYCLE.move(tx, snapshot, "available")


@operation(
    "volume.revert.v1", VOLUME_LIFECYCLE, during="reverting", failed="error", undo=undo_revert
)
def revert_volume_operation(job: VolumeJob) -> None:
    refusable(restore, job, _release_snapshot)
