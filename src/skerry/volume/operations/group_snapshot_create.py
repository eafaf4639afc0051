from skerry.core import events
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.operations import operation, step
from skerry.volume.located import disk_of, held_still, locate, volume_of
from skerry.volume.operations.steps import GroupSnapshotJob
from skerry.volume.tables import GROUP_SNAPSHOT_LIFECYCLE, SNAPSHOT_LIFECYCLE, SNAPSHOTS, Snapshot


@step
def discard_all(job: GroupSnapshotJob) -> None:
    with job.write() as (tx, _):
        members = _members(job, tx)
        for snapshot in members:
            job.service.dependents.require_none(tx, snapshot, Change.DELETE)
            SNAPSHOTS.update(tx, snapshot, status="error")
    for snapshot in members:
        locate(job.service, snapshot).delete()


@operation(
    "volume.group_snapshot.create.v1",
    GROUP_SNAPSHOT_LIFECYCLE,
    during="creating",
    failed="error",
    undo=discard_all,
)
def create_group_snapshot(job: GroupSnapshotJob) -> None:
    take_all(job)


@step
def take_all(job: GroupSnapshotJob) -> None:
    """No volume of the group is written to between its first snapshot and its last."""
    with job.read() as (tx, _):
        sources = [(each, volume_of(job.service, tx, each)) for each in _members(job, tx)]
    with held_still(job.service, (snapshot.volume_id for snapshot, _ in sources)):
        for snapshot, source in sources:
            source.driver.create_snapshot(disk_of(snapshot), source.disk)
    with job.write() as (tx, whole):
        for snapshot in _members(job, tx):
            SNAPSHOT_LIFECYCLE.move(tx, snapshot, "available", progress="100%")
            events.emit(tx, "volume.snapshot.create.end", snapshot)
        GROUP_SNAPSHOT_LIFECYCLE.settle(tx, whole, "available")


def _members(job: GroupSnapshotJob, tx: Transaction) -> list[Snapshot]:
    return SNAPSHOTS.all(tx, group_snapshot_id=job.id)
