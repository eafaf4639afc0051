from skerry.core import messages
from skerry.core.operations import StepFailed, attempt, operation, step
from skerry.share import replication, secondaries
from skerry.share.operations.steps import ShareJob, freeze, other_instance, thaw
from skerry.share.statuses import SHARE_LIFECYCLE
from skerry.share.tables import REPLICAS, SHARES


def undo(job: ShareJob) -> None:
    call_off(job)
    thaw(job)


@operation(
    "share.replica.promote.v1",
    SHARE_LIFECYCLE,
    during="replication_change",
    failed="available",
    undo=undo,
)
def promote_replica(job: ShareJob) -> None:
    """Stop writes and send the last of them. If the active instance is down, do without."""
    trouble = attempt(freeze, job)
    if trouble is None and (trouble := attempt(send_the_rest, job)) and is_in_sync(job):
        raise StepFailed(trouble)  # It is then out of sync, and an administrator may insist.
    take_over(job, trouble)


@step
def send_the_rest(job: ShareJob) -> None:
    _pair(job).send()


@step
def is_in_sync(job: ShareJob) -> bool:
    return _pair(job).replica.state == "in_sync"


@step
def take_over(job: ShareJob, trouble: str | None) -> None:
    pair = _pair(job)
    at = pair.other
    with job.service.engine.locks.hold(pair.replica.id):  # A sync may still be running.
        _pair(job)  # If a reset came meanwhile, that sync has already looked for stray writes.
        served = at.backend.replicating().promote(at.share, pair.replica.link, at.server)
    with pair.taking_over(served) as tx:
        share, former = secondaries.exchange(tx, job.record(tx), REPLICAS.get(tx, pair.replica.id))
        secondaries.follow(tx, SHARE_LIFECYCLE.settle(tx, share, "available"))
        if trouble:
            text = (
                f"The replica was promoted with its data of {former.synced_at:%F %T} UTC. Later "
                f"writes will be kept in a snapshot when replica {former.id} returns. {trouble}"
            )
            messages.leave(tx, "share.replica.promote", SHARES.noun, share, text)


@step
def call_off(job: ShareJob) -> None:
    with job.write() as (tx, share):
        secondaries.call_off_promotion(tx, share.id)


def _pair(job: ShareJob) -> replication.Pair:
    return other_instance(job, "replication_change")
