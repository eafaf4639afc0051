from skerry.core.database import Transaction
from skerry.core.operations import operation, step
from skerry.core.refusals import refusable
from skerry.volume.located import locate
from skerry.volume.operations.connect import serve
from skerry.volume.operations.steps import VolumeJob
from skerry.volume.tables import (
    ATTACHMENTS,
    LIFECYCLE,
    VOLUMES,
    Volume,
    follow_attachments,
    resting_status,
)


@step
def keep_size(job: VolumeJob) -> None:
    """Give up what was claimed, unless the disk has already taken it."""
    with job.write() as (tx, volume):
        VOLUMES.update(tx, volume, wanted_size=None)


@operation(
    "volume.extend.v1", LIFECYCLE, during="extending", failed="error_extending", undo=keep_size
)
def extend(job: VolumeJob) -> None:
    refusable(grow, job, _release)
    tell_users(job)


@step
def grow(job: VolumeJob) -> None:
    if size := (volume := job.current()).wanted_size:
        at = locate(job.service, volume)
        at.driver.extend(at.disk, size, thick=volume.thick)
        with job.write() as (tx, volume):
            VOLUMES.update(tx, volume, size=size, wanted_size=None)


@step
def tell_users(job: VolumeJob) -> None:
    with job.read() as (tx, volume):
        users = ATTACHMENTS.all(tx, volume_id=volume.id)
    for attachment in users:
        if attachment.external:
            serve(job.service, attachment.id, anew=True)  # Neither daemon looks at the size again.
        elif attachment.server_id:
            for consumer in job.service.consumers:
                consumer.notice_growth(attachment.server_id, volume.id, volume.size)
    with job.write() as (tx, volume):
        LIFECYCLE.settle(tx, volume, resting_status(tx, volume))


def _release(tx: Transaction, volume: Volume) -> None:
    VOLUMES.update(tx, volume, wanted_size=None)
    follow_attachments(tx, volume.id)
