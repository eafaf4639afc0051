"""Deleting a replica. A migration uses the same operation for the instance that it drops."""

from contextlib import suppress

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, DriverError, SkerryError
from skerry.core.operations import ignore_failure, operation, step
from skerry.core.service import require_no_dependents
from skerry.share.backends import has_two_passes
from skerry.share.driver_values import other_backend_instances
from skerry.share.drivers import protocol
from skerry.share.drivers.abilities import Copying, CopyingRemotely
from skerry.share.instance_sync.pair import InstancePair, load_pair
from skerry.share.jobs import ReplicaJob
from skerry.share.replicas.lookup import require_secondary
from skerry.share.servers.delete import restart_idle_time
from skerry.share.service import ShareService
from skerry.share.tables import (
    EXPORT_LOCATIONS,
    REPLICA_LIFECYCLE,
    SHARES,
    SNAPSHOTS,
    Replica,
    ShareInstance,
    snapshot_instance_id,
)


def delete_replica(
    ctx: Context[ShareService], instance: ShareInstance, *, force: bool = False
) -> None:
    replica = require_secondary(instance, "be deleted. Promote another, or delete the share")
    if SHARES.get(ctx.tx, replica.share_id).is_moving:
        raise Conflict(f"Share {replica.share_id} is changing its active instance.")
    ctx.service.dependents.require_none(ctx.tx, replica, Change.DELETE)
    if force:
        replica = REPLICA_LIFECYCLE.reset(ctx.tx, replica, "error")
    operation = force_delete_replica_operation if force else delete_replica_operation
    ctx.service.engine.start(ctx.tx, operation, replica)


@operation("share.replica.delete.v1", REPLICA_LIFECYCLE, during="deleting", failed="error_deleting")
def delete_replica_operation(job: ReplicaJob) -> None:
    discard_replica(job)
    forget_replica(job)


@operation(
    "share.replica.force_delete.v1", REPLICA_LIFECYCLE, during="deleting", failed="error_deleting"
)
def force_delete_replica_operation(job: ReplicaJob) -> None:
    ignore_failure(discard_replica, job)
    forget_replica(job)


@step
def discard_replica(job: ReplicaJob) -> None:
    """Delete a replica's data and snapshots, and the checkpoints that others keep for it."""
    if require_no_dependents(job).pool is None:
        return
    pair = load_pair(job.service, job.id)
    active, deleted = pair.active, pair.other
    if pair.replica.migration != "host":
        active.backend.replicating().unlink(active.share, pair.replica.link, active.server)
    elif pair.replica.synced_at and has_two_passes(active.backend, deleted.backend):
        _require_active_files(pair)
    with job.write() as (tx, replica):
        # The rows go first, so that nothing relies on these copies if the step is interrupted.
        job.service.dependents.require_none(tx, replica, Change.DELETE)
        forget_copies(tx, replica)
        snapshots = SNAPSHOTS.all(tx, share_id=replica.share_id)
        others = other_backend_instances(job.service, tx, SHARES.get(tx, replica.share_id))
    for row, other in others:
        # An instance that was active, and has not synced since, has checkpoints for this one too.
        if row.rescue_id and row.id != replica.id:
            with suppress(SkerryError):  # If it is down, its next sync removes them.
                other.backend.replicating().unlink(other.share, replica.link, other.server)
    copies = [deleted.snapshot(snapshot) for snapshot in snapshots]
    if replica.rescue_id:  # Its unsent writes may be in a snapshot that has no row yet.
        copy_id = snapshot_instance_id(replica.rescue_id, job.id)
        copies.append(protocol.Snapshot(copy_id, deleted.share, mountable=False))
    for copy in copies:
        deleted.driver.delete_snapshot(copy, deleted.server)
    deleted.driver.delete_share(deleted.share, deleted.server)


@step
def forget_replica(job: ReplicaJob) -> None:
    with job.write() as (tx, replica):
        # This is checked again because a forced delete gets here even if its first step refused.
        job.service.dependents.require_none(tx, replica, Change.DELETE)
        forget_copies(tx, replica)
        REPLICA_LIFECYCLE.remove(tx, replica)
        restart_idle_time(tx, replica.share_server_id)


def _require_active_files(pair: InstancePair) -> None:
    """An old file server may fail in the middle of its retirement, and leave only this copy."""
    active, copy = pair.active, pair.other
    try:
        if isinstance(active.backend.driver, CopyingRemotely):
            active.backend.copying_remotely().require_files(active.share, active.server)
        elif active.backend.freezing().access(active.share.id, active.server) is None:
            raise DriverError("Its back end no longer has them.")
    except DriverError as error:
        where = pair.replica.pool
        if isinstance(copy.backend.driver, Copying):
            where = str(copy.backend.copying().directory(copy.share, copy.server))
        raise DriverError(
            f"The migration's copy is kept in {where}, since the share's own files cannot be "
            f"found. {error}"
        ) from None


def forget_copies(tx: Transaction, replica: Replica) -> None:
    """Remove the records of what a replica holds: its export locations and copies of snapshots."""
    EXPORT_LOCATIONS.delete_all(tx, instance_id=replica.id)
    for snapshot in SNAPSHOTS.all(tx, share_id=replica.share_id):
        EXPORT_LOCATIONS.delete_all(tx, instance_id=snapshot.instance_id(replica.id))
        copies = {key: location for key, location in snapshot.copies.items() if key != replica.id}
        SNAPSHOTS.update(tx, snapshot, copies=copies)
