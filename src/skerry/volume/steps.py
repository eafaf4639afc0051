"""The steps that operations of several resources share."""

from collections.abc import Callable, Sequence
from typing import Any

from skerry.core.database import Transaction
from skerry.core.errors import DriverError, Refusal
from skerry.core.lifecycle import Resource, first_held
from skerry.core.operations import Job, step, stored_as
from skerry.volume.jobs import SnapshotJob, VolumeJob
from skerry.volume.service import VolumeService
from skerry.volume.tables import Volume


def wait_for_children(
    job: Job[VolumeService, Any], remaining: Callable[[Transaction], Sequence[Resource]]
) -> None:
    """Wait for the operations that were started with this one, and fail if any child remains."""
    job.wait_for(lambda tx: first_held(remaining(tx)))
    with job.read() as (tx, _):
        for child in remaining(tx):
            noun = type(child).__name__
            # A child that is not in doubt has its prior status back: its operation was refused.
            error = DriverError if child.in_doubt else Refusal
            raise error(f"{noun} {child.id} is {child.status}. {child.fault or ''}".strip())


@step
@stored_as("leave_pool")
def release_pool_space(job: VolumeJob | SnapshotJob) -> None:
    """Take a record that has no disk out of its pools, which frees the space that it claimed."""
    with job.db.write() as tx:
        record = job.record(tx)
        no_pools = {"pool": None} | ({"replica_pool": None} if isinstance(record, Volume) else {})
        table: Any = job.lifecycle.table
        table.update(tx, record, **no_pools)
