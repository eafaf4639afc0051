"""Syncing a replica with its share, when that is due or an administrator asks for it."""

from datetime import datetime, timedelta

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, SkerryError
from skerry.core.operations import operation, step
from skerry.share.driver_values import store_export_locations
from skerry.share.instance_sync.access_rules import access_lock, mirror_rules
from skerry.share.instance_sync.data import send_data
from skerry.share.instance_sync.pair import load_pair
from skerry.share.instance_sync.state import record_sync_failure
from skerry.share.jobs import ReplicaJob
from skerry.share.service import ShareService
from skerry.share.tables import REPLICA_LIFECYCLE, REPLICAS, Replica


def resync_replica(ctx: Context[ShareService], replica: Replica) -> None:
    if replica.status != "available":
        raise Invalid(f"Replica {replica.id} is {replica.status}, and must be available.")
    start_sync(ctx.service, ctx.tx, replica)


def start_due_syncs(service: ShareService) -> None:
    """Start the syncs that are due, and mark replicas whose data is too old as `out_of_sync`."""
    lag = timedelta(seconds=service.settings.replica_max_lag_seconds)
    with service.db.read() as tx:
        idle = (REPLICAS.c.status == "available") & REPLICAS.c.operation_id.is_(None)
        due = idle & (REPLICAS.c.due_at <= tx.now) & REPLICAS.c.migration.is_(None)
        due &= REPLICAS.c.pool.in_(service.pools.own())
        behind = (REPLICAS.c.state == "in_sync") & (REPLICAS.c.synced_at < tx.now - lag)
        has_work = REPLICAS.first(tx, due | behind)
    if has_work:
        with service.db.write() as tx:
            for replica in REPLICAS.all(tx, behind):
                REPLICAS.update(tx, replica, state="out_of_sync")
            for replica in REPLICAS.all(tx, due):
                start_sync(service, tx, replica)


def start_sync(service: ShareService, tx: Transaction, replica: Replica) -> None:
    service.engine.start(tx, sync_replica_operation, replica, due_at=next_sync_time(service, tx))


def next_sync_time(service: ShareService, tx: Transaction) -> datetime:
    return tx.now + timedelta(seconds=service.settings.replica_sync_seconds)


@operation("share.replica.sync.v1", REPLICA_LIFECYCLE, during="available", failed="available")
def sync_replica_operation(job: ReplicaJob) -> None:
    """Sync a replica. If that fails it stays `in_sync`, until its data is too old."""
    try_to_catch_up(job)


@step
def try_to_catch_up(job: ReplicaJob) -> None:
    try:
        catch_up(job)
    except (SkerryError, OSError) as error:
        with job.write() as (tx, replica):
            REPLICAS.update(tx, record_sync_failure(tx, replica, str(error)), operation_id=None)


def catch_up(job: ReplicaJob) -> None:
    """Send the replica the share's data, export that under the share's rules, and mark it."""
    began, pair = job.db.clock.now(), load_pair(job.service, job.current().id)
    send_data(pair)
    other = pair.other
    served = other.backend.replicating().show(other.share, pair.replica.link, other.server)
    with access_lock(job.service, pair.replica.share_id):
        mirror_rules(pair)
    with job.db.write() as tx:
        store_export_locations(tx, pair.replica.id, served.export_paths)
    with job.write() as (tx, replica):
        REPLICA_LIFECYCLE.settle(tx, replica, "available", state="in_sync", synced_at=began)
