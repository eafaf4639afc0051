"""Ensuring a back end's shares: serving each again as the rows say, and storing where it is."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.core.fields import Name
from skerry.core.lifecycle import is_held
from skerry.core.operations import operation, settle, step
from skerry.share.driver_values import driver_rule, is_built, store_export_paths
from skerry.share.drivers.abilities import Ensuring
from skerry.share.drivers.protocol import Granted
from skerry.share.instance_sync.access_rules import access_lock
from skerry.share.jobs import ShareJob, active_instance
from skerry.share.replicas.sync import start_sync
from skerry.share.servers.start import restart_if_dead
from skerry.share.service import ShareService
from skerry.share.tables import (
    REPLICAS,
    RULES,
    SERVERS,
    SHARE_LIFECYCLE,
    SHARES,
    SNAPSHOTS,
    rules_enforced_by,
)
from skerry.storage.backend_states import backend_on_host
from skerry.storage.pools import backend_name, on_host


class EnsureShares(Struct):
    host: Name


def ensure_shares(ctx: Context[ShareService], host: str) -> None:
    """Start on each share and replica of a back end. Those that are busy or in error are left."""
    service, tx = ctx.service, ctx.tx
    backend = service.backend(backend_on_host(service.pools, host))
    if backend.blockers:
        raise Conflict(backend.outage)
    at_rest = {"status": "available", "operation_id": None}
    for share in SHARES.all(tx, on_host(SHARES.c.pool, host), **at_rest):
        if is_built(service, share):
            service.engine.start(tx, ensure_share_operation, share)
    for replica in REPLICAS.all(tx, on_host(REPLICAS.c.pool, host), migration=None, **at_rest):
        start_sync(service, tx, replica)


def backends_ensuring(tx: Transaction) -> set[str]:
    return {
        backend_name(share.pool or "")
        for share in SHARES.all(tx, is_held(SHARES), status="ensuring")
    }


@operation("share.ensure.v1", SHARE_LIFECYCLE, during="ensuring", failed="available")
def ensure_share_operation(job: ShareJob) -> None:
    """A failure gives a message. The share is no worse than before, so it keeps its status."""
    ensure_exports(job)
    ensure_rules(job)
    settle(job, "available")


@step
def ensure_exports(job: ShareJob) -> None:
    with job.read() as (tx, share):
        server = SERVERS.find(tx, share.share_server_id or "")
        snapshots = SNAPSHOTS.all(tx, share_id=share.id, status="available")
    if server:
        restart_if_dead(job.service, server)
    instance = active_instance(job)
    if isinstance(driver := instance.driver, Ensuring):
        copies = [
            instance.snapshot(each).id for each in snapshots if share.instance_id in each.copies
        ]
        paths = {
            target_id: driver.ensure_export(target_id, instance.server).export_paths
            for target_id in (share.instance_id, *copies)
        }
        with job.write() as (tx, _):
            store_export_paths(tx, paths)


@step
def ensure_rules(job: ShareJob) -> None:
    instance = active_instance(job)
    with access_lock(job.service, job.id):
        with job.read() as (tx, share):
            rules = RULES.all(tx, share_id=share.id, status="active")
            snapshots = SNAPSHOTS.all(tx, share_id=share.id, status="available")
        for snapshot in (None, *(each for each in snapshots if share.instance_id in each.copies)):
            target_id = instance.snapshot(snapshot).id if snapshot else share.instance_id
            for rule in rules_enforced_by(share, snapshot, rules):
                wanted = Granted(driver_rule(rule), rule.access_key)
                instance.driver.allow(target_id, wanted, instance.server)
