"""Deleting a volume, with its replica and, if asked, its snapshots."""

from functools import partial

from skerry.core import messages
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, SkerryError
from skerry.core.operations import operation, remove, wait_for_children, waiting_step
from skerry.core.refusals import refusable
from skerry.volume.jobs import VolumeJob
from skerry.volume.replicas.create import ensure_replica
from skerry.volume.replicas.delete import drop_replica
from skerry.volume.service import VolumeService
from skerry.volume.snapshots.delete import start_deleting_snapshot
from skerry.volume.snapshots.lookup import require_no_group_snapshot
from skerry.volume.tables import (
    CACHED_IMAGE,
    SNAPSHOTS,
    VOLUME_LIFECYCLE,
    VOLUMES,
    Volume,
    get_changeable_volume,
)
from skerry.volume.volumes.lookup import require_no_group, require_volume_removable
from skerry.volume.volumes.reset_status import force_status
from skerry.volume.volumes.steps import delete_volume_disk


def delete_volume(
    ctx: Context[VolumeService], volume_id: str, *, cascade: bool = False, force: bool = False
) -> None:
    volume = ctx.owned(VOLUMES, volume_id)
    if volume.role != CACHED_IMAGE:  # A cache entry cannot be changed, but it can be deleted.
        get_changeable_volume(ctx, volume_id)
    if force:
        ctx.caller.require_admin("delete a volume by force")
        _require_own_disk(volume)
        volume = force_status(ctx.tx, volume, "error")
    else:
        require_no_group(volume)
    if not all(map(ctx.caller.may_access, SNAPSHOTS.all(ctx.tx, volume_id=volume.id))):
        raise Invalid(f"Volume {volume.id} has snapshots that stayed with its former project.")
    start_deleting_volume(ctx.service, ctx.tx, volume, cascade=cascade)


def delete_volume_with_server(service: VolumeService, tx: Transaction, volume: Volume) -> None:
    """Delete a volume along with its server. If that is refused, leave its owner a message."""
    try:
        require_no_group(volume)
        start_deleting_volume(service, tx, volume)
    except SkerryError as error:
        text = f"The volume was not deleted with its server. {error}"
        messages.create(tx, "volume.delete", VOLUMES.noun, volume, text)


def start_deleting_volume(
    service: VolumeService, tx: Transaction, volume: Volume, *, cascade: bool = False
) -> None:
    """Check a delete and start it. Without `cascade`, nothing is written before a refusal."""
    require_volume_removable(service, tx, volume, "deleting", cascade=cascade)
    _require_own_disk(volume)
    for snapshot in SNAPSHOTS.all(tx, SNAPSHOTS.c.status != "deleting", volume_id=volume.id):
        require_no_group_snapshot(snapshot)
        start_deleting_snapshot(service, tx, snapshot)
    service.engine.start(tx, delete_volume_operation, volume)


def _require_own_disk(volume: Volume) -> None:
    if volume.status == "error_managing" and volume.pool:
        raise Invalid(f"Volume {volume.id} may hold the disk that it was to manage. Unmanage it.")


@operation("volume.delete.v1", VOLUME_LIFECYCLE, during="deleting", failed="error_deleting")
def delete_volume_operation(job: VolumeJob) -> None:
    """Delete a volume. If a step is refused, the volume stays and gets its replica back."""
    for action in (await_snapshots, drop_replica, delete_volume_disk):
        refusable(action, job, partial(ensure_replica, job.service))
    remove(job)


@waiting_step
def await_snapshots(job: VolumeJob) -> None:
    wait_for_children(job, lambda tx: SNAPSHOTS.all(tx, volume_id=job.id))
