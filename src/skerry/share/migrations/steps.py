"""What starting, completing and cancelling a migration share, which includes their undo."""

from skerry.core.operations import step, stored_as
from skerry.share.instance_sync.freeze import thaw
from skerry.share.instance_sync.pair import InstancePair, successor_pair
from skerry.share.jobs import ShareJob
from skerry.share.migrations.lookup import IS_TARGET
from skerry.share.replicas.delete import delete_replica_operation
from skerry.share.tables import REPLICAS, SHARES


def migration_pair(job: ShareJob) -> InstancePair:
    return successor_pair(job, "migrating_to")


def undo_migration(job: ShareJob) -> None:
    """Go back to the source, which is whole until the very last step of a migration."""
    delete_target(job, "migration_error")
    thaw(job)


@step
@stored_as("dismiss_target")
def delete_target(job: ShareJob, task_state: str) -> None:
    with job.write() as (tx, share):
        for target in REPLICAS.all(tx, IS_TARGET, share_id=share.id):
            job.service.engine.start(tx, delete_replica_operation, target)
        SHARES.update(tx, share, task_state=task_state)
