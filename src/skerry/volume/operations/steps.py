"""Steps that several operations take."""

from skerry.core.operations import Job, step
from skerry.storage.pools import pool_name
from skerry.volume.service import VolumeService
from skerry.volume.tables import Volume

VolumeJob = Job[VolumeService, Volume]


@step
def discard(job: VolumeJob) -> None:
    if pool := job.current().pool:
        job.service.driver(pool).delete(pool_name(pool), job.id)
