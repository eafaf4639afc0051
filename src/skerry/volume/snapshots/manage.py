"""Managing a disk that an administrator has left in a pool, as a snapshot of a volume there."""

from msgspec import structs

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.operations import operation
from skerry.volume.jobs import SnapshotJob
from skerry.volume.manageable.lookup import DiskReference, get_manageable_disk
from skerry.volume.manageable.steps import manage_disk, undo_manage
from skerry.volume.metadata import NameAndMetadata
from skerry.volume.service import VolumeService
from skerry.volume.snapshots.create import build_snapshot
from skerry.volume.snapshots.steps import mark_snapshot_available
from skerry.volume.tables import SNAPSHOT_LIFECYCLE, Snapshot, get_changeable_volume
from skerry.volume.types.encryption import require_unencrypted


class ManageSnapshot(NameAndMetadata, kw_only=True):
    volume_id: str
    ref: DiskReference


def manage_snapshot(ctx: Context[VolumeService], request: ManageSnapshot) -> Snapshot:
    volume = get_changeable_volume(ctx, request.volume_id)
    if volume.pool is None:
        raise Invalid(f"Volume {volume.id} is in no pool.")
    require_unencrypted(volume, "no other disk can become its snapshot")
    name, size = get_manageable_disk(ctx, volume.pool, request.ref)
    snapshot = structs.replace(build_snapshot(ctx, volume, request, size), managed_from=name)
    return ctx.service.engine.create(ctx.tx, manage_snapshot_operation, snapshot)


@operation(
    "volume.snapshot.manage.v1",
    SNAPSHOT_LIFECYCLE,
    during="creating",
    failed="error",
    undo=undo_manage,
)
def manage_snapshot_operation(job: SnapshotJob) -> None:
    manage_disk(job)
    mark_snapshot_available(job)
