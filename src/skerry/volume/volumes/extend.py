"""Extending a volume, which may be attached."""

from msgspec import Struct, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Invalid
from skerry.core.fields import Positive
from skerry.core.operations import operation, step, stored_as
from skerry.core.refusals import refusable
from skerry.volume import microversions as mv
from skerry.volume.attachments.connect import restore_connection
from skerry.volume.disks import locate_disk
from skerry.volume.jobs import VolumeJob
from skerry.volume.quotas.enforce import require_volume_quota
from skerry.volume.scheduler.choose_pool import require_pool_space
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    VOLUME_LIFECYCLE,
    VOLUMES,
    Volume,
    get_changeable_volume,
    refresh_volume_status,
    status_from_attachments,
)


class NewSize(Struct):
    new_size: Positive


def extend_volume(
    ctx: Context[VolumeService], volume_id: str, size: int, *, allow_in_use: bool
) -> None:
    service, tx, volume = ctx.service, ctx.tx, get_changeable_volume(ctx, volume_id)
    if volume.status == "in-use" and not allow_in_use:
        raise Invalid(
            f"Volume {volume.id} is in-use, so extending it needs API version {mv.EXTEND_IN_USE}."
        )
    VOLUME_LIFECYCLE.require(volume, "extending")
    if size <= volume.size:
        raise Invalid(f"'new_size' must be more than the present size, {volume.size} GiB.")
    service.dependents.require_none(tx, volume, Change.RESIZE)
    require_volume_quota(service, tx, structs.replace(volume, wanted_size=size), volume)
    require_pool_space(service, tx, volume.pool, size - volume.size, thick=volume.thick)
    require_pool_space(service, tx, volume.replica_pool, size - volume.size)
    service.engine.start(tx, extend_volume_operation, volume, wanted_size=size)


@step
@stored_as("grow")
def extend_disk(job: VolumeJob) -> None:
    if size := (volume := job.current()).wanted_size:
        location = locate_disk(job.service, volume)
        location.driver.extend(location.disk, size, thick=volume.thick)
        with job.write() as (tx, volume):
            VOLUMES.update(tx, volume, size=size, wanted_size=None)


@step
@stored_as("keep_size")
def release_extra_space(job: VolumeJob) -> None:
    """Release the quota and the space that were claimed, unless the disk has already grown."""
    with job.write() as (tx, volume):
        VOLUMES.update(tx, volume, wanted_size=None)


def _release_after_refusal(tx: Transaction, volume: Volume) -> None:
    VOLUMES.update(tx, volume, wanted_size=None)
    refresh_volume_status(tx, volume.id)


@step
@stored_as("tell_users")
def notify_consumers(job: VolumeJob) -> None:
    with job.read() as (tx, volume):
        attachments = ATTACHMENTS.all(tx, volume_id=volume.id)
    for attachment in attachments:
        if attachment.external:  # The iSCSI and NBD daemons read a disk's size only as they start.
            restore_connection(job.service, attachment.id, restart=True)
        elif attachment.server_id:
            for consumer in job.service.consumers:
                consumer.volume_extended(attachment.server_id, volume.id, volume.size)
    with job.write() as (tx, volume):
        VOLUME_LIFECYCLE.settle(tx, volume, status_from_attachments(tx, volume))


@operation(
    "volume.extend.v1",
    VOLUME_LIFECYCLE,
    during="extending",
    failed="error_extending",
    undo=release_extra_space,
)
def extend_volume_operation(job: VolumeJob) -> None:
    refusable(extend_disk, job, _release_after_refusal)
    notify_consumers(job)
