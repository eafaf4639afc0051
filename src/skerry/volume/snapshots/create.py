"""Creating a snapshot."""

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Flag, boolean
from skerry.core.operations import operation, step, stored_as
from skerry.volume.disks import disk_of, locate_volume_of
from skerry.volume.jobs import SnapshotJob
from skerry.volume.metadata import NameAndMetadata
from skerry.volume.quiesce import quiesce_volumes
from skerry.volume.quotas.enforce import require_quota
from skerry.volume.scheduler.choose_pool import require_pool_space
from skerry.volume.service import VolumeService
from skerry.volume.services.lookup import require_not_frozen
from skerry.volume.snapshots.steps import delete_snapshot_disk, mark_snapshot_available
from skerry.volume.steps import release_pool_space
from skerry.volume.tables import (
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    Snapshot,
    Volume,
    get_changeable_volume,
)


class NewSnapshot(NameAndMetadata, kw_only=True):
    volume_id: str | None
    force: Flag | None = None


def create_snapshot(
    ctx: Context[VolumeService], new: NewSnapshot, *, allow_in_use: bool = False
) -> Snapshot:
    volume = get_changeable_volume(ctx, new.volume_id or "None")
    force = boolean(new.force or False, "force")
    if volume.status == "in-use" and not (allow_in_use or force):
        raise Invalid(f"Volume {volume.id} is in-use, so a snapshot of it needs 'force'.")
    snapshot = build_snapshot(ctx, volume, new, volume.size)
    require_pool_space(ctx.service, ctx.tx, volume.pool, snapshot.size)
    return ctx.service.engine.create(ctx.tx, create_snapshot_operation, snapshot)


def build_snapshot(
    ctx: Context[VolumeService], volume: Volume, request: NameAndMetadata, size: int
) -> Snapshot:
    """Check the volume's status and its project's quota, and return a row not yet stored."""
    if volume.status not in ("available", "in-use"):
        raise Invalid(f"Volume {volume.id} is {volume.status}, and must be available or in-use.")
    require_not_frozen(ctx.tx, volume.pool)
    name, description = request.name_and_description
    snapshot = Snapshot(
        project_id=volume.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        volume_id=volume.id,
        type_id=volume.type_id,
        pool=volume.pool,
        name=name,
        description=description,
        metadata=request.metadata or {},
        size=size,
        bootable=volume.bootable,
        image_metadata=volume.image_metadata,
    )
    require_quota(ctx.service, ctx.tx, SNAPSHOTS.charges(snapshot))
    return snapshot


@step
@stored_as("take")
def take_snapshot(job: SnapshotJob) -> None:
    with job.read() as (tx, snapshot):
        source = locate_volume_of(job.service, tx, snapshot)
    with quiesce_volumes(job.service, [snapshot.volume_id]):
        source.driver.create_snapshot(disk_of(snapshot), source.disk)


def _undo(job: SnapshotJob) -> None:
    delete_snapshot_disk(job)
    release_pool_space(job)


@operation(
    "volume.snapshot.create.v1", SNAPSHOT_LIFECYCLE, during="creating", failed="error", undo=_undo
)
def create_snapshot_operation(job: SnapshotJob) -> None:
    take_snapshot(job)
    mark_snapshot_available(job)
