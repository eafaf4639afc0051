"""Promoting a replica to be the active instance of its share."""

from skerry.core import messages
from skerry.core.context import Context
from skerry.core.operations import StepFailed, attempt, operation, step, stored_as
from skerry.share.instance_sync.data import send_data
from skerry.share.instance_sync.freeze import freeze, thaw
from skerry.share.instance_sync.pair import InstancePair, successor_pair
from skerry.share.instance_sync.state import cancel_pending_promotion, schedule_sync
from skerry.share.instance_sync.switchover import swap_active_instance, switching_over
from skerry.share.jobs import ShareJob
from skerry.share.service import ShareService
from skerry.share.shares.lookup import require_idle
from skerry.share.tables import (
    REPLICA_LIFECYCLE,
    REPLICAS,
    SHARE_LIFECYCLE,
    SHARES,
    Replica,
    ShareInstance,
)


def promote_replica(ctx: Context[ShareService], replica: Replica) -> ShareInstance:
    """Start a promotion. The operation owns the share's row, which is the one that changes."""
    share = SHARES.get(ctx.tx, replica.share_id)
    REPLICA_LIFECYCLE.require(replica, "replication_change")
    require_idle(ctx, share)
    if replica.state != "in_sync":
        ctx.caller.require_admin(f"promote a replica that is {replica.state}")
    replica = REPLICA_LIFECYCLE.move(ctx.tx, replica, "replication_change", operation_id=None)
    ctx.service.engine.start(ctx.tx, promote_replica_operation, share)
    return ShareInstance(replica.as_share(share), replica)


def _undo(job: ShareJob) -> None:
    cancel_promotion(job)
    thaw(job)


@operation(
    "share.replica.promote.v1",
    SHARE_LIFECYCLE,
    during="replication_change",
    failed="available",
    undo=_undo,
)
def promote_replica_operation(job: ShareJob) -> None:
    """Stop writes, send the last of them, and switch over.

    If the active instance cannot be frozen it is probably down, and the replica is promoted with
    the data that it has. If only the sending fails, the promotion of a replica that was in sync
    fails too. That leaves it `out_of_sync`, and an administrator may promote it even so.
    """
    failure = attempt(freeze, job)
    if failure is None and (failure := attempt(send_the_rest, job)) and is_in_sync(job):
        raise StepFailed(failure)
    take_over(job, failure)


@step
def send_the_rest(job: ShareJob) -> None:
    send_data(_pair(job))


@step
def is_in_sync(job: ShareJob) -> bool:
    return _pair(job).replica.state == "in_sync"


@step
def take_over(job: ShareJob, failure: str | None) -> None:
    """Make the replica the active instance. `failure` says why it may lack the latest writes."""
    pair = _pair(job)
    other = pair.other
    with job.service.engine.locks.hold(pair.replica.id):  # A sync may still be running.
        # Stop if a status was reset meanwhile. That sync has then already looked for unsent
        # writes, so the replica must not become writable now.
        _pair(job)
        served = other.backend.replicating().promote(other.share, pair.replica.link, other.server)
    with switching_over(pair, served) as tx:
        share, former = swap_active_instance(tx, job.record(tx), REPLICAS.get(tx, pair.replica.id))
        schedule_sync(tx, SHARE_LIFECYCLE.settle(tx, share, "available"))
        if failure:
            text = (
                f"The replica was promoted with its data of {former.synced_at:%F %T} UTC. Later "
                f"writes will be kept in a snapshot when replica {former.id} returns. {failure}"
            )
            messages.create(tx, "share.replica.promote", SHARES.noun, share, text)


@step
@stored_as("call_off")
def cancel_promotion(job: ShareJob) -> None:
    with job.write() as (tx, share):
        cancel_pending_promotion(tx, share.id)


def _pair(job: ShareJob) -> InstancePair:
    return successor_pair(job, "replication_change")
