from contextlib import suppress

from skerry.core.dependents import Change
from skerry.core.errors import SkerryError
from skerry.core.operations import ignore_failure, operation, step
from skerry.core.service import require_no_dependents
from skerry.share import departures, replication
from skerry.share.drivers import protocol
from skerry.share.located import locate_secondaries
from skerry.share.operations.steps import ReplicaJob
from skerry.share.statuses import REPLICA_LIFECYCLE
from skerry.share.tables import SHARES, SNAPSHOTS, snapshot_instance_id


@operation("share.replica.delete.v1", REPLICA_LIFECYCLE, during="deleting", failed="error_deleting")
def delete_replica(job: ReplicaJob) -> None:
    discard_replica(job)
    forget_replica(job)


@operation(
    "share.replica.force_delete.v1", REPLICA_LIFECYCLE, during="deleting", failed="error_deleting"
)
def force_delete_replica(job: ReplicaJob) -> None:
    ignore_failure(discard_replica, job)
    forget_replica(job)


@step
def discard_replica(job: ReplicaJob) -> None:
    if require_no_dependents(job).pool is None:
        return
    pair = replication.Pair.of(job.service, job.id)
    active, at = pair.active, pair.other
    if pair.replica.migration != "host":
        active.backend.replicating().unlink(active.share, pair.replica.link, active.server)
    with job.write() as (tx, replica):
        # First, so that nothing counts on its snapshots if this step is cut short.
        job.service.dependents.require_none(tx, replica, Change.DELETE)
        departures.forget_copies(tx, replica)
        snapshots = SNAPSHOTS.all(tx, share_id=replica.share_id)
        others = locate_secondaries(job.service, tx, SHARES.get(tx, replica.share_id))
    for other, there in others:
        if other.rescue_id and other.id != replica.id:  # It was active, and has not synced since.
            with suppress(SkerryError):  # If it is down, that sync removes the checkpoints.
                there.backend.replicating().unlink(there.share, replica.link, there.server)
    copies = [at.snapshot(snapshot) for snapshot in snapshots]
    if replica.rescue_id:  # A rescue may have been cut short.
        copies.append(
            protocol.Snapshot(snapshot_instance_id(replica.rescue_id, job.id), at.share, False)
        )
    for copy in copies:
        at.driver.delete_snapshot(copy, at.server)
    at.driver.delete_share(at.share, at.server)


@step
def forget_replica(job: ReplicaJob) -> None:
    with job.write() as (tx, replica):
        job.service.dependents.require_none(tx, replica, Change.DELETE)  # Force goes on to here.
        departures.remove_replica(tx, replica)
