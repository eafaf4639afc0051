"""The steps that operations of several resources share."""

from typing import Any

from skerry.core.operations import step, stored_as
from skerry.volume.jobs import SnapshotJob, VolumeJob
from skerry.volume.tables import Volume


@step
@stored_as("leave_pool")
def release_pool_space(job: VolumeJob | SnapshotJob) -> None:
    """Take a record that has no disk out of its pools, which frees the space that it claimed."""
    with job.db.write() as tx:
        record = job.record(tx)
        no_pools = {"pool": None} | ({"replica_pool": None} if isinstance(record, Volume) else {})
        table: Any = job.lifecycle.table
        table.update(tx, record, **no_pools)
