"""Promoting a replica to be the active instance of its share.

A migration completes with the same swap of instances.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Annotated

from msgspec import Struct, structs

from skerry.core import messages
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Unavailable
from skerry.core.fields import Positive
from skerry.core.operations import StepFailed, attempt, operation, step, stored_as
from skerry.core.table import new_id
from skerry.http.microversions import versioned
from skerry.share import microversions as mv
from skerry.share.driver_values import store_export_locations
from skerry.share.drivers.protocol import ExportInfo
from skerry.share.instance_sync.access_rules import access_lock, mirror_rules
from skerry.share.instance_sync.data import send_data
from skerry.share.instance_sync.freeze import freeze, thaw
from skerry.share.instance_sync.pair import InstancePair, successor_pair
from skerry.share.instance_sync.state import cancel_pending_promotion, schedule_sync
from skerry.share.jobs import ShareJob
from skerry.share.service import ShareService
from skerry.share.shares.lookup import require_idle
from skerry.share.tables import (
    INSTANCE_FIELDS,
    REPLICA_LIFECYCLE,
    REPLICAS,
    RULES,
    SHARE_LIFECYCLE,
    SHARES,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    Replica,
    Share,
    ShareInstance,
)


class Promotion(Struct):
    quiesce_wait_time: Annotated[
        Positive | None, versioned(since=mv.QUIESCE_WAIT_TIME, ignored=True)
    ] = None


def promote_replica(
    ctx: Context[ShareService], replica: Replica, wait_seconds: int | None
) -> ShareInstance:
    """Start a promotion. The operation owns the share's row, which is the one that changes.

    It fails if a sync that is running has not ended within `wait_seconds`.
    """
    share = SHARES.get(ctx.tx, replica.share_id)
    REPLICA_LIFECYCLE.require(replica, "replication_change")
    require_idle(ctx, share)
    if replica.state != "in_sync":
        ctx.caller.require_admin(f"promote a replica that is {replica.state}")
    deadline = ctx.tx.now + timedelta(seconds=wait_seconds) if wait_seconds else None
    replica = REPLICA_LIFECYCLE.move(
        ctx.tx, replica, "replication_change", operation_id=None, quiesce_until=deadline
    )
    ctx.service.dependents.require_none(ctx.tx, share, Change.REPLACE)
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
    _await_running_sync(pair := _pair(job))
    send_data(pair)


@step
def is_in_sync(job: ShareJob) -> bool:
    return _pair(job).replica.state == "in_sync"


@step
def take_over(job: ShareJob, failure: str | None) -> None:
    """Make the replica the active instance. `failure` says why it may lack the latest writes."""
    _await_running_sync(pair := _pair(job))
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
            messages.warn(tx, "share.replica.promote", SHARES.noun, share, text)


@step
@stored_as("call_off")
def cancel_promotion(job: ShareJob) -> None:
    with job.write() as (tx, share):
        cancel_pending_promotion(tx, share.id)


def _pair(job: ShareJob) -> InstancePair:
    return successor_pair(job, "replication_change")


def _await_running_sync(pair: InstancePair) -> None:
    locks, now = pair.service.engine.locks, pair.service.db.clock.now
    deadline = pair.replica.quiesce_until
    if deadline and not locks.await_free(
        pair.replica.id, lambda: (deadline - now()).total_seconds()
    ):
        raise Unavailable("The replica's running sync did not end within the 'quiesce_wait_time'.")


@contextmanager
def switching_over(
    pair: InstancePair, served: ExportInfo, *, with_rules: bool = True
) -> Iterator[Transaction]:
    """Give the other instance the share's rules, and yield the transaction that makes it active.

    No rule can change in between. The share's rules take the other instance's access keys.
    """
    with access_lock(pair.service, pair.replica.share_id):
        keys = mirror_rules(pair) if with_rules else {}
        with pair.service.db.write() as tx:
            store_export_locations(tx, pair.replica.id, served.export_paths)
            for rule in RULES.all(tx, RULES.c.id.in_(keys)):
                RULES.update(tx, rule, access_key=keys[rule.id])
            yield tx


def swap_active_instance(tx: Transaction, share: Share, replica: Replica) -> tuple[Share, Replica]:
    """Swap a share's active instance with another. Return the share and its former instance."""
    REPLICAS.delete(tx, replica)
    former = structs.replace(
        replica,
        id=share.instance_id,
        status="available",
        state="out_of_sync",
        fault=None,
        due_at=tx.now,
        rescue_id=new_id(),
        **{name: getattr(share, name) for name in INSTANCE_FIELDS},
    )
    former = REPLICAS.insert(tx, former)
    promoted = {name: getattr(replica, name) for name in INSTANCE_FIELDS}
    share = SHARES.update(tx, share, instance_id=replica.id, is_frozen=False, **promoted)
    for snapshot in SNAPSHOTS.all(tx, share_id=share.id):
        location = snapshot.copies.get(replica.id)
        snapshot = SNAPSHOTS.update(tx, snapshot, type_id=share.type_id, location=location)
        if snapshot.status == "available" and location is None:
            SNAPSHOT_LIFECYCLE.reset(tx, snapshot, "error")
            text = "The snapshot had not reached the promoted replica. It returns with the old one."
            messages.create(tx, "share.replica.promote", SNAPSHOTS.noun, snapshot, text)
    return share, former
