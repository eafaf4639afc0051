"""Steps that several operations take."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from skerry.core import files
from skerry.core.database import Transaction
from skerry.core.errors import DriverError, Refusal
from skerry.core.lifecycle import Resource, first_held
from skerry.core.operations import Job, step
from skerry.core.service import require_no_dependents
from skerry.volume.located import discard_still_copy, in_pool, locate
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    LIFECYCLE,
    REPLICAS,
    VOLUMES,
    Attachment,
    Group,
    GroupSnapshot,
    Replica,
    Snapshot,
    Volume,
    resting_status,
)

VolumeJob = Job[VolumeService, Volume]
SnapshotJob = Job[VolumeService, Snapshot]
ReplicaJob = Job[VolumeService, Replica]
AttachmentJob = Job[VolumeService, Attachment]
GroupJob = Job[VolumeService, Group]
GroupSnapshotJob = Job[VolumeService, GroupSnapshot]

STAGED = ".staged"


def staged_image(job: VolumeJob) -> Path:
    """Return where the image is while it is converted."""
    return job.service.conversion_dir / f"{job.id}{STAGED}"


def await_parts(
    job: Job[VolumeService, Any], parts: Callable[[Transaction], Sequence[Resource]]
) -> None:
    """Wait for the operations that began with this one. Any part that is then left failed."""
    job.wait_for(lambda tx: first_held(parts(tx)))
    with job.read() as (tx, _):
        for part in parts(tx):
            noun = type(part).__name__
            kind = DriverError if part.in_doubt else Refusal  # Then its own removal was refused.
            raise kind(f"{noun} {part.id} is {part.status}. {part.fault or ''}".strip())


@step
def discard(job: VolumeJob) -> None:
    """Remove a volume's disk, and what an interrupted operation had beside it."""
    if (volume := job.current()).status != "creating":  # Until it is made, nobody has had it.
        require_no_dependents(job)
    files.remove(staged_image(job))
    if volume.other_pool:
        in_pool(job.service, volume.other_pool, volume.id).delete()
    if volume.upload_image_id:
        discard_still_copy(job.service, volume, volume.id)
    if volume.pool:
        locate(job.service, volume).delete()


@step
def leave_pool(job: VolumeJob | SnapshotJob) -> None:
    with job.db.write() as tx:
        record = job.record(tx)
        claims = {"pool": None} | ({"replica_pool": None} if isinstance(record, Volume) else {})
        table: Any = job.lifecycle.table
        table.update(tx, record, **claims)


@step
def discard_snapshot(job: SnapshotJob) -> None:
    if (snapshot := require_no_dependents(job)).pool:
        locate(job.service, snapshot).delete()


def discard_replica(job: VolumeJob, *, unless_in: str | None = None) -> None:
    """An update of the replica that is under way ends first, and one that is waiting never runs."""
    with job.read() as (tx, volume):
        replica = REPLICAS.first(tx, volume_id=volume.id)
    if replica is None:
        return
    with job.service.engine.locks.hold(replica.id):
        discard_still_copy(job.service, volume, replica.id)
        if replica.pool != unless_in:
            locate(job.service, replica).delete()
            with job.write() as (tx, _):
                REPLICAS.delete_all(tx, id=replica.id)


@step
def give_up(job: VolumeJob, reason: str) -> None:
    """End in failure an operation that has left the volume as usable as it was."""
    with job.write() as (tx, volume):
        volume = VOLUMES.update(tx, volume, upload_image_id=None)
        LIFECYCLE.fail(tx, volume, resting_status(tx, volume), reason)
