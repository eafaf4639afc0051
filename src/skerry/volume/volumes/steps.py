"""The steps that several operations on a volume share."""

from pathlib import Path

from skerry.core import files
from skerry.core.operations import step, stored_as
from skerry.core.service import require_no_dependents
from skerry.volume.disks import delete_other_disks, locate_disk
from skerry.volume.jobs import VolumeJob
from skerry.volume.quiesce import delete_temporary_snapshot
from skerry.volume.tables import VOLUME_LIFECYCLE, VOLUMES, status_from_attachments

STAGED_SUFFIX = ".staged"


def staged_image_path(job: VolumeJob) -> Path:
    """Return where an image is kept while it is converted into this volume."""
    return job.service.conversion_dir / f"{job.id}{STAGED_SUFFIX}"


@step
@stored_as("discard")
def delete_volume_disk(job: VolumeJob) -> None:
    """Delete a volume's disk, and any files that an interrupted operation left beside it."""
    if (volume := job.current()).status != "creating":  # Nobody can have used an unfinished one.
        require_no_dependents(job)
    files.remove(staged_image_path(job))
    if volume.other_pool:
        delete_other_disks(job.service, volume)
    if volume.upload_image_id or volume.source_volid or volume.backup_id:
        delete_temporary_snapshot(job.service, volume, volume.id)
    if volume.pool:
        locate_disk(job.service, volume).delete()


@step
@stored_as("give_up")
def fail_and_keep_usable(job: VolumeJob, reason: str) -> None:
    """End a failed operation that did the volume no harm: with a message, but not in `error`."""
    with job.write() as (tx, volume):
        volume = VOLUMES.update(tx, volume, upload_image_id=None)
        VOLUME_LIFECYCLE.fail(tx, volume, status_from_attachments(tx, volume), reason)
