"""The steps that turn an unmanaged disk into that of a volume or a snapshot, and back."""

from typing import Any

from skerry.core.operations import Job, step, stored_as
from skerry.core.service import require_no_dependents
from skerry.volume.disks import locate_disk
from skerry.volume.jobs import SnapshotJob, VolumeJob
from skerry.volume.service import VolumeService
from skerry.volume.steps import release_pool_space
from skerry.volume.tables import Volume


@step
@stored_as("take_over")
def manage_disk(job: VolumeJob | SnapshotJob) -> None:
    location = locate_disk(job.service, record := job.current())
    location.driver.manage(location.disk, record.managed_from or "")
    thick = isinstance(record, Volume) and record.thick
    location.driver.extend(location.disk, record.size, thick=thick)


@step
@stored_as("put_back")
def restore_unmanaged_disk(job: VolumeJob | SnapshotJob) -> None:
    """Leave the disk unmanaged again, under the name that it had."""
    if (record := job.current()).pool:
        location = locate_disk(job.service, record)
        location.driver.unmanage(location.disk, record.managed_from or "")


def undo_manage(job: VolumeJob | SnapshotJob) -> None:
    restore_unmanaged_disk(job)
    release_pool_space(job)


@step
@stored_as("let_go")
def unmanage_disk(job: Job[VolumeService, Any], prefix: str) -> None:
    """Leave the disk unmanaged, named as Cinder would name it: a prefix and the record's id."""
    if (record := require_no_dependents(job)).pool:
        location = locate_disk(job.service, record)
        location.driver.unmanage(location.disk, prefix + record.id)
