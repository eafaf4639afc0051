from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.operations import operation, step
from skerry.core.refusals import refusable
from skerry.core.service import require_no_dependents
from skerry.volume.located import disk_of, locate
from skerry.volume.operations.steps import VolumeJob
from skerry.volume.tables import LIFECYCLE, SNAPSHOT_LIFECYCLE, SNAPSHOTS


@step
def undo(job: VolumeJob) -> None:
    with job.write() as (tx, _):
        _free_snapshot(job, tx)


@operation("volume.revert.v1", LIFECYCLE, during="reverting", failed="error", undo=undo)
def revert(job: VolumeJob) -> None:
    refusable(restore, job, lambda tx, _: _free_snapshot(job, tx))


@step
def restore(job: VolumeJob) -> None:
    require_no_dependents(job, Change.REPLACE)
    with job.read() as (tx, volume):
        # It is the latest. An earlier one may have been reset to this status.
        snapshot = SNAPSHOTS.all(tx, volume_id=volume.id, status="restoring")[-1]
    at = locate(job.service, volume)
    at.driver.revert(at.disk, disk_of(snapshot))
    at.driver.extend(at.disk, volume.size, thick=volume.thick)
    with job.write() as (tx, volume):
        _free_snapshot(job, tx)
        as_it_was = {"bootable": snapshot.bootable, "image_metadata": snapshot.image_metadata}
        LIFECYCLE.settle(tx, volume, "available", **as_it_was)


def _free_snapshot(job: VolumeJob, tx: Transaction) -> None:
    for snapshot in SNAPSHOTS.all(tx, volume_id=job.id, status="restoring"):
        SNAPSHOT_LIFECYCLE.move(tx, snapshot, "available")
