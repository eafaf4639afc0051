"""Bringing shares back after `skerry recover` has restored the records.

A share keeps its id, its export locations and its rules. One whose files are on another machine,
and still there, is left as it is.
"""

from collections.abc import Iterator

from skerry.backup.recover import NO_BACKUP, settle_backups
from skerry.core.database import Transaction
from skerry.core.errors import DriverError
from skerry.core.fields import Json
from skerry.core.inventory import Holding
from skerry.core.lifecycle import is_held
from skerry.core.operations import operation, step
from skerry.network.ports import bindings
from skerry.share.backups.restore import replace_files, stage_files
from skerry.share.backups.steps import drop_working_copy
from skerry.share.driver_values import driver_rule, is_built, store_export_locations
from skerry.share.drivers.backing_up import BackingUp
from skerry.share.drivers.protocol import Granted
from skerry.share.jobs import ShareJob, active_instance
from skerry.share.servers.create import create_server_operation
from skerry.share.servers.steps import await_server
from skerry.share.service import ShareService
from skerry.share.tables import (
    BACKUP_LIFECYCLE,
    BACKUPS,
    EXPORT_LOCATIONS,
    GROUP_SNAPSHOTS,
    IN_FORCE,
    IS_VISIBLE_SNAPSHOT,
    REPLICAS,
    RULE_LIFECYCLE,
    RULES,
    SERVER_LIFECYCLE,
    SERVERS,
    SHARE_LIFECYCLE,
    SHARES,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    TRANSFERS,
    Share,
    ShareServer,
)

_INTERRUPTED = "It was being changed when the records were saved."


def holdings(service: ShareService, tx: Transaction) -> Iterator[Holding]:
    pools = set(service.pools.own())
    shares = SHARES.all(tx, SHARES.c.pool.is_not(None))
    backups = BACKUPS.grouped(tx, "share_id", (share.id for share in shares))
    for share in shares:
        newest_first = [each.id for each in reversed(backups[share.id]) if each.status != "error"]
        loss = (share.fault or share.status) if share.is_lost else None
        yield Holding("share", share.id, share.name, newest_first, loss, share.pool not in pools)
    for snapshot in SNAPSHOTS.all(tx, IS_VISIBLE_SNAPSHOT):
        yield Holding("share snapshot", snapshot.id, snapshot.name)


def begin_recovery(service: ShareService, tx: Transaction) -> None:
    """Count this node's shares and servers as lost. A server keeps its ports and its addresses."""
    pools = service.pools.own()
    settle_backups(tx, BACKUP_LIFECYCLE)
    for replica in REPLICAS.all(tx):
        if {replica.pool, SHARES.get(tx, replica.share_id).pool} & {*pools}:
            EXPORT_LOCATIONS.delete_all(tx, instance_id=replica.id)
            REPLICAS.delete(tx, replica)
    for share in SHARES.all(tx, SHARES.c.pool.in_(pools)):
        TRANSFERS.delete_all(tx, share_id=share.id)
        for rule in RULES.all(tx, is_held(RULES), share_id=share.id):
            RULE_LIFECYCLE.take_back(tx, rule, "error", fault=_INTERRUPTED)
        for snapshot in SNAPSHOTS.all(tx, is_held(SNAPSHOTS), share_id=share.id):
            SNAPSHOT_LIFECYCLE.take_back(tx, snapshot, "error", fault=_INTERRUPTED)
        # It leaves the recycle bin too, as its owner may have taken it out since.
        unsettled = dict.fromkeys(("source_backup_id", "wanted_size", "task_state", "purge_at"))
        SHARE_LIFECYCLE.take_back(tx, share, "error", is_lost=True, **unsettled)
    for server in _servers_here(service, tx):
        if server.is_copy:  # It was the other end of a migration.
            bindings.release(tx, server.id)
            SERVERS.delete(tx, server)
        else:  # One that was adopted is built anew, as a server of Skerry's own.
            anew = {"is_built": False, "identifier": server.id, "task_state": None}
            SERVER_LIFECYCLE.take_back(tx, server, "error", **anew, new_subnet_id=None)


def recover_lost(service: ShareService, tx: Transaction) -> None:
    for server in _servers_here(service, tx):
        if server.status == "error" and not server.is_built:
            service.engine.start(tx, create_server_operation, server)
    for share in SHARES.all(tx, is_lost=True, status="error"):
        service.engine.start(tx, recover_share_operation, share)


def _servers_here(service: ShareService, tx: Transaction) -> list[ShareServer]:
    """Return the servers that ran on this node's machine."""
    local = {each.name for each in service.pools.backends.own if each.driver.local}
    return SERVERS.all(tx, backend=local)


@step
def clean_up(job: ShareJob) -> None:
    with job.read() as (_, share):
        is_begun = share.source_backup_id and is_built(job.service, share)
    if is_begun:
        instance = active_instance(job)
        instance.backend.backing_up().drop_working_copy(instance.share, instance.server)


@operation("share.recover.v1", SHARE_LIFECYCLE, during="creating", failed="error", undo=clean_up)
def recover_share_operation(job: ShareJob) -> None:
    await_server(job)
    if choose_backup(job):
        create_empty(job)
        stage_files(job)
        replace_files(job)
        drop_working_copy(job)
        grant_rules(job)
    finish(job)


@step
def choose_backup(job: ShareJob) -> bool:
    """Note the newest backup in the share's row. Return false if its own files are still there."""
    if job.current().source_backup_id is None:  # Or an earlier try has found that they are not.
        instance = active_instance(job)
        if not isinstance(driver := instance.driver, BackingUp):
            return False  # Only the audit can tell.
        if driver.has_data(instance.share, instance.server):
            driver.drop_working_copy(instance.share, instance.server)
            return False
    with job.write() as (tx, share):
        _forget_snapshots(tx, share)
        backups = BACKUPS.all(tx, share_id=share.id, status="available")
        as_own: Json = {"managed_from": None, "other_clients": [], "lacks": [], "is_frozen": False}
        SHARES.update(tx, share, source_backup_id=backups[-1].id if backups else None, **as_own)
    if not backups:
        raise DriverError(NO_BACKUP)
    return True


@step
def create_empty(job: ShareJob) -> None:
    instance = active_instance(job)
    served = instance.driver.create_share(instance.share, None, instance.server)
    with job.write() as (tx, share):
        store_export_locations(tx, share.instance_id, served.export_paths)


@step
def grant_rules(job: ShareJob) -> None:
    """Let clients in only now, so that none sees an empty share or writes to one."""
    instance = active_instance(job)
    with job.db.read() as tx:
        rules = RULES.all(tx, share_id=job.id, status=set(IN_FORCE))
    for rule in rules:
        wanted = Granted(driver_rule(rule), rule.access_key)
        try:
            key = instance.driver.allow(instance.share.id, wanted, instance.server).key
            changes = {"access_key": key}
        except DriverError as error:  # Such as a user whom the directory no longer knows.
            changes = {"status": "error", "fault": str(error)}
        with job.write() as (tx, _):
            RULES.update(tx, RULES.get(tx, rule.id), **changes)


@step
def finish(job: ShareJob) -> None:
    with job.write() as (tx, share):
        SHARE_LIFECYCLE.settle(tx, share, "available", is_lost=False)


def _forget_snapshots(tx: Transaction, share: Share) -> None:
    """No backup holds a snapshot. A group snapshot goes with its last member."""
    for snapshot in SNAPSHOTS.all(tx, share_id=share.id):
        RULES.delete_all(tx, snapshot_id=snapshot.id)
        for instance_id in snapshot.copies:
            EXPORT_LOCATIONS.delete_all(tx, instance_id=snapshot.instance_id(instance_id))
        SNAPSHOTS.delete(tx, snapshot)
        if (group := snapshot.group_snapshot_id) and not SNAPSHOTS.first(
            tx, group_snapshot_id=group
        ):
            GROUP_SNAPSHOTS.delete_all(tx, id=group)
