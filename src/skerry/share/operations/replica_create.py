from datetime import timedelta

from skerry.core.operations import operation, step
from skerry.share import departures
from skerry.share.operations.replica_delete import discard_replica
from skerry.share.operations.replica_sync import catch_up
from skerry.share.operations.steps import ReplicaJob, await_server
from skerry.share.statuses import REPLICA_LIFECYCLE
from skerry.share.tables import REPLICAS


def undo(job: ReplicaJob) -> None:
    discard_replica(job)
    leave_pool(job)


@operation(
    "share.replica.create.v1", REPLICA_LIFECYCLE, during="creating", failed="error", undo=undo
)
def create_replica(job: ReplicaJob) -> None:
    await_server(job)
    seed(job)


@step
def seed(job: ReplicaJob) -> None:
    with job.write() as (tx, replica):
        interval = timedelta(seconds=job.service.settings.replica_sync_seconds)
        REPLICAS.update(tx, replica, due_at=tx.now + interval)
    catch_up(job)


@step
def leave_pool(job: ReplicaJob) -> None:
    with job.write() as (tx, replica):
        departures.forget_copies(tx, replica)
        REPLICAS.update(tx, replica, pool=None, state="error")
