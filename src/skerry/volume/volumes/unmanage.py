"""Unmanaging a volume, which deletes its row and its replica, and leaves its disk in the pool."""

from functools import partial

from skerry.core.context import Context
from skerry.core.operations import operation, remove
from skerry.core.refusals import refusable
from skerry.volume.jobs import VolumeJob
from skerry.volume.manageable.steps import unmanage_disk
from skerry.volume.replicas.create import ensure_replica
from skerry.volume.replicas.delete import drop_replica
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUME_LIFECYCLE, get_changeable_volume
from skerry.volume.types.encryption import require_unencrypted
from skerry.volume.volumes.lookup import require_no_group, require_volume_removable


def unmanage_volume(ctx: Context[VolumeService], volume_id: str) -> None:
    require_no_group(volume := get_changeable_volume(ctx, volume_id))
    require_unencrypted(volume, "unmanaging it would lose its key")
    require_volume_removable(ctx.service, ctx.tx, volume, "unmanaging", cascade=False)
    ctx.service.engine.start(ctx.tx, unmanage_volume_operation, volume)


@operation("volume.unmanage.v1", VOLUME_LIFECYCLE, during="unmanaging", failed="error_deleting")
def unmanage_volume_operation(job: VolumeJob) -> None:
    refusable(drop_replica, job)
    refusable(partial(unmanage_disk, prefix="volume-"), job, partial(ensure_replica, job.service))
    remove(job)
