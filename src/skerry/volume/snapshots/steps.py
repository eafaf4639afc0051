"""The steps that several operations on a snapshot share."""

from skerry.core.operations import step, stored_as
from skerry.core.service import require_no_dependents
from skerry.volume.disks import locate_disk
from skerry.volume.jobs import SnapshotJob
from skerry.volume.tables import SNAPSHOT_LIFECYCLE


@step
@stored_as("mark_whole")
def mark_snapshot_available(job: SnapshotJob) -> None:
    with job.write() as (tx, snapshot):
        SNAPSHOT_LIFECYCLE.settle(tx, snapshot, "available", progress="100%")


@step
@stored_as("discard_snapshot")
def delete_snapshot_disk(job: SnapshotJob) -> None:
    if (snapshot := require_no_dependents(job)).pool:
        locate_disk(job.service, snapshot).delete()
