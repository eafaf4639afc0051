"""The three acts of a migration, which share one way back: the source is whole until the last."""

from skerry.core.operations import operation, settle, step, waiting_step
from skerry.share import replication, secondaries
from skerry.share.drivers.protocol import Source
from skerry.share.located import source_for
from skerry.share.operations.replica_delete import delete_replica
from skerry.share.operations.steps import ShareJob, freeze, other_instance, thaw, wait_for_server
from skerry.share.statuses import SHARE_LIFECYCLE
from skerry.share.tables import REPLICAS, SHARE_TYPES, SHARES


def undo(job: ShareJob) -> None:
    dismiss_target(job, "migration_error")
    thaw(job)


@operation("share.migrate.v1", SHARE_LIFECYCLE, during="migrating", failed="available", undo=undo)
def migrate_share(job: ShareJob) -> None:
    """Fill the target. The share then stays `migrating` until it is completed or cancelled."""
    if await_target(job) == "host":
        freeze(job)
    fill(job)


@operation(
    "share.migrate.complete.v1", SHARE_LIFECYCLE, during="migrating", failed="available", undo=undo
)
def complete_migration(job: ShareJob) -> None:
    freeze(job)
    send_the_rest(job)
    cut_over(job)


@operation(
    "share.migrate.cancel.v1", SHARE_LIFECYCLE, during="migrating", failed="available", undo=undo
)
def cancel_migration(job: ShareJob) -> None:
    dismiss_target(job, "migration_cancelled")
    thaw(job)
    settle(job, "available")


@waiting_step
def await_target(job: ShareJob) -> str | None:
    target = _pair(job).replica
    wait_for_server(job, target.share_server_id)
    return target.migration


@step
def fill(job: ShareJob) -> None:
    pair = _pair(job)
    source, at, by_host = pair.active, pair.other, pair.replica.migration == "host"
    if by_host:
        at.driver.create_share(at.share, None, at.server)
        files = Source(source.backend.copying().directory(source.share, source.server))
        at.backend.copying().fill(at.share, source_for(job.service, at, source, files), at.server)
    else:
        pair.send()
    with job.write() as (tx, share):
        REPLICAS.update(tx, REPLICAS.get(tx, pair.replica.id), synced_at=tx.now)
        task_state = "data_copying_completed" if by_host else "migration_driver_phase1_done"
        SHARE_LIFECYCLE.settle(tx, share, "migrating", task_state=task_state)


@step
def send_the_rest(job: ShareJob) -> None:
    if (pair := _pair(job)).replica.migration == "driver":
        pair.send()


@step
def cut_over(job: ShareJob) -> None:
    pair = _pair(job)
    at = pair.other
    if pair.replica.migration == "host":
        served = at.driver.create_share(at.share, None, at.server)  # It exists, and is described.
    else:
        served = at.backend.replicating().promote(at.share, pair.replica.link, at.server)
    with pair.taking_over(served) as tx:
        share = job.record(tx)
        changes: dict[str, object] = {"task_state": "migration_success"}
        if (type_id := pair.replica.type_id) != share.type_id:
            extra_specs = SHARE_TYPES.table.get(tx, type_id).extra_specs
            changes["replication_type"] = extra_specs.get("replication_type")
        share, source = secondaries.exchange(tx, share, REPLICAS.get(tx, pair.replica.id))
        job.service.engine.start(tx, delete_replica, source)
        SHARE_LIFECYCLE.settle(tx, share, "available", **changes)


@step
def dismiss_target(job: ShareJob, task_state: str) -> None:
    with job.write() as (tx, share):
        moving = REPLICAS.c.migration.is_not(None)
        for target in REPLICAS.all(tx, moving, share_id=share.id, status="migrating_to"):
            job.service.engine.start(tx, delete_replica, target)
        SHARES.update(tx, share, task_state=task_state)


def _pair(job: ShareJob) -> replication.Pair:
    return other_instance(job, "migrating_to")
