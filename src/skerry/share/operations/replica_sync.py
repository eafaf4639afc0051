from skerry.core.errors import SkerryError
from skerry.core.operations import operation, step
from skerry.share import replication, secondaries
from skerry.share.operations.steps import ReplicaJob
from skerry.share.statuses import REPLICA_LIFECYCLE
from skerry.share.tables import REPLICAS


@operation("share.replica.sync.v1", REPLICA_LIFECYCLE, during="available", failed="available")
def sync_replica(job: ReplicaJob) -> None:
    """A replica whose syncs fail stays `in_sync` until it lags too far."""
    try_to_catch_up(job)


@step
def try_to_catch_up(job: ReplicaJob) -> None:
    try:
        catch_up(job)
    except (SkerryError, OSError) as error:
        with job.write() as (tx, replica):
            REPLICAS.update(
                tx, secondaries.note_trouble(tx, replica, str(error)), operation_id=None
            )


def catch_up(job: ReplicaJob) -> None:
    began, pair = job.db.clock.now(), replication.Pair.of(job.service, job.current().id)
    pair.send()
    at = pair.other
    pair.expose(at.backend.replicating().show(at.share, pair.replica.link, at.server))
    with job.write() as (tx, replica):
        REPLICA_LIFECYCLE.settle(tx, replica, "available", state="in_sync", synced_at=began)
