"""Creating a group snapshot. Its one operation takes all the member snapshots."""

from msgspec import structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Invalid
from skerry.core.operations import operation, step, stored_as
from skerry.volume.disks import disk_of, locate_disk, locate_volume_of
from skerry.volume.groups.create import NameAndDescription
from skerry.volume.groups.lookup import require_available
from skerry.volume.jobs import GroupSnapshotJob
from skerry.volume.metadata import NameAndMetadata
from skerry.volume.quiesce import quiesce_volumes
from skerry.volume.scheduler.choose_pool import require_pool_space
from skerry.volume.service import VolumeService
from skerry.volume.snapshots.create import build_snapshot
from skerry.volume.tables import (
    GROUP_SNAPSHOT_LIFECYCLE,
    GROUPS,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    VOLUMES,
    GroupSnapshot,
    Snapshot,
)


class NewGroupSnapshot(NameAndDescription, kw_only=True):
    group_id: str


def create_group_snapshot(ctx: Context[VolumeService], new: NewGroupSnapshot) -> GroupSnapshot:
    service, tx = ctx.service, ctx.tx
    require_available(group := ctx.owned(GROUPS, new.group_id))
    if not (volumes := VOLUMES.all(tx, group_id=group.id)):
        raise Invalid(f"Group {group.id} has no volumes to take snapshots of.")
    group_snapshot = GroupSnapshot(
        project_id=group.project_id,
        status="creating",
        group_type_id=group.group_type_id,
        **structs.asdict(new),
    )
    group_snapshot = service.engine.create(tx, create_group_snapshot_operation, group_snapshot)
    member_request = NameAndMetadata(name=new.name, description=new.description)
    for volume in volumes:
        snapshot = build_snapshot(ctx, volume, member_request, volume.size)
        require_pool_space(service, tx, volume.pool, snapshot.size)
        SNAPSHOTS.insert(tx, structs.replace(snapshot, group_snapshot_id=group_snapshot.id))
    return group_snapshot


@step
@stored_as("take_all")
def take_snapshots(job: GroupSnapshotJob) -> None:
    """Take every snapshot while all the volumes are quiesced, so that they agree in time."""
    with job.read() as (tx, _):
        sources = [(each, locate_volume_of(job.service, tx, each)) for each in _members(job, tx)]
    with quiesce_volumes(job.service, (snapshot.volume_id for snapshot, _ in sources)):
        for snapshot, source in sources:
            source.driver.create_snapshot(disk_of(snapshot), source.disk)
    with job.write() as (tx, group_snapshot):
        for snapshot in _members(job, tx):
            SNAPSHOT_LIFECYCLE.move(tx, snapshot, "available", progress="100%")
            events.emit(tx, "volume.snapshot.create.end", snapshot)
        GROUP_SNAPSHOT_LIFECYCLE.settle(tx, group_snapshot, "available")


@step
@stored_as("discard_all")
def delete_snapshot_disks(job: GroupSnapshotJob) -> None:
    with job.write() as (tx, _):
        members = _members(job, tx)
        for snapshot in members:
            job.service.dependents.require_none(tx, snapshot, Change.DELETE)
            SNAPSHOTS.update(tx, snapshot, status="error")
    for snapshot in members:
        locate_disk(job.service, snapshot).delete()


def _members(job: GroupSnapshotJob, tx: Transaction) -> list[Snapshot]:
    return SNAPSHOTS.all(tx, group_snapshot_id=job.id)


@operation(
    "volume.group_snapshot.create.v1",
    GROUP_SNAPSHOT_LIFECYCLE,
    during="creating",
    failed="error",
    undo=delete_snapshot_disks,
)
def create_group_snapshot_operation(job: GroupSnapshotJob) -> None:
    take_snapshots(job)
