"""Forgetting a volume or a snapshot, and leaving its disk under the name that Cinder gives it."""

from functools import partial
from typing import Any

from skerry.core.operations import Job, operation, remove, step
from skerry.core.refusals import refusable
from skerry.core.service import require_no_dependents
from skerry.volume.located import locate
from skerry.volume.operations.delete import drop_replica
from skerry.volume.operations.replicate import provide_replica
from skerry.volume.operations.steps import SnapshotJob, VolumeJob
from skerry.volume.service import VolumeService
from skerry.volume.tables import LIFECYCLE, SNAPSHOT_LIFECYCLE


@operation("volume.unmanage.v1", LIFECYCLE, during="unmanaging", failed="error_deleting")
def unmanage(job: VolumeJob) -> None:
    refusable(drop_replica, job)
    refusable(partial(let_go, prefix="volume-"), job, partial(provide_replica, job.service))
    remove(job)


@operation(
    "volume.snapshot.unmanage.v1", SNAPSHOT_LIFECYCLE, during="unmanaging", failed="error_deleting"
)
def unmanage_snapshot(job: SnapshotJob) -> None:
    refusable(partial(let_go, prefix="_snapshot-"), job)
    remove(job)


@step
def let_go(job: Job[VolumeService, Any], prefix: str) -> None:
    if (record := require_no_dependents(job)).pool:
        at = locate(job.service, record)
        at.driver.unmanage(at.disk, prefix + record.id)
