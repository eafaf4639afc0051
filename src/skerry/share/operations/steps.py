"""Steps that several operations take."""

from collections.abc import Sequence
from typing import Any

from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import DriverError, Invalid, Refusal, translate_error
from skerry.core.lifecycle import first_held
from skerry.core.operations import Job, step, waiting_step
from skerry.core.service import require_no_dependents
from skerry.network import bindings
from skerry.share import departures, hosting, replication, secondaries
from skerry.share.drivers.protocol import Granted
from skerry.share.located import Located, is_built, locate, locate_secondaries, rule_of, server_of
from skerry.share.service import ShareService
from skerry.share.tables import (
    REPLICAS,
    RULES,
    SERVERS,
    SHARES,
    SNAPSHOTS,
    AccessRule,
    Group,
    GroupSnapshot,
    Replica,
    Share,
    ShareServer,
    Snapshot,
)

ShareJob = Job[ShareService, Share]
SnapshotJob = Job[ShareService, Snapshot]
ReplicaJob = Job[ShareService, Replica]
GroupSnapshotJob = Job[ShareService, GroupSnapshot]
RuleJob = Job[ShareService, AccessRule]
ServerJob = Job[ShareService, ShareServer]


def place(job: ShareJob | SnapshotJob | RuleJob) -> Located:
    """Return where the job's share is."""
    with job.db.read() as tx:
        return locate(job.service, tx, _share(job, tx))


def place_if_built(job: ShareJob | SnapshotJob | RuleJob) -> Located | None:
    with job.db.read() as tx:
        share = _share(job, tx)
        return locate(job.service, tx, share) if is_built(job.service, share) else None


def other_instance(job: ShareJob, status: str) -> replication.Pair:
    """Return the share with the instance that is to take over from its active one."""
    with job.read() as (tx, share):
        if (replica := REPLICAS.first(tx, share_id=share.id, status=status)) is None:
            raise Invalid("The status of the share's other instance was changed meanwhile.")
    return replication.Pair.of(job.service, replica.id)


def target_of(job: RuleJob, at: Located) -> str:
    """Return the id under which the driver knows the rule's share or snapshot."""
    with job.read() as (tx, rule):
        return (
            at.snapshot(SNAPSHOTS.get(tx, rule.snapshot_id)).id if rule.snapshot_id else at.share.id
        )


def record_access(tx: Transaction, target: Share | Snapshot, access: Sequence[Granted]) -> None:
    """Show as rules the clients that an adopted share or snapshot already admits."""
    for rule, key in access:
        row = AccessRule(
            project_id=target.project_id,
            status="active",
            share_id=target.id if isinstance(target, Share) else target.share_id,
            snapshot_id=None if isinstance(target, Share) else target.id,
            access_type=rule.kind,
            access_to=rule.to,
            access_level=rule.level,
            access_key=key,
        )
        RULES.insert(tx, row)


def wait_for_server(job: Job[ShareService, Any], server_id: str | None) -> None:
    job.wait_for(lambda tx: first_held([SERVERS.find(tx, server_id or "")]))
    with job.db.read() as tx:
        if (found := SERVERS.find(tx, server_id or "")) and found.status != "active":
            raise DriverError(f"The share's server could not be built. {found.fault or ''}".strip())


@waiting_step
def await_server(job: ShareJob | ReplicaJob | Job[ShareService, Group]) -> None:
    wait_for_server(job, job.current().share_server_id)


@step
def discard_share(job: ShareJob) -> None:
    share = require_no_dependents(job)
    if at := place_if_built(job):
        if share.managed_from and not share.size:  # Its manage never ended, so the data is not its.
            at.backend.adopting().unmanage(at.share, at.server)
        else:
            at.driver.delete_share(at.share, at.server)


@step
def release_share(job: ShareJob) -> None:
    if at := place_if_built(job):
        at.backend.adopting().unmanage(at.share, at.server)


@step
def forget_share(job: ShareJob) -> None:
    with job.write() as (tx, share):
        job.service.dependents.require_none(tx, share, Change.DELETE)  # Force goes on to here.
        departures.remove_share(tx, share)


def drop_wanted_size(tx: Transaction, share: Share) -> None:
    secondaries.follow(tx, SHARES.update(tx, share, wanted_size=None))


@step
def keep_size(job: ShareJob) -> None:
    """Go back to the size that the row has, and give up what was claimed beyond it."""
    with job.write() as (tx, share):
        drop_wanted_size(tx, share)
    at = place(job)
    at.driver.resize_share(at.share, at.server)


@step
def discard_snapshot(job: SnapshotJob) -> None:
    require_no_dependents(job)
    if active := place_if_built(job):
        with job.read() as (tx, snapshot):
            others = locate_secondaries(job.service, tx, _share(job, tx))
        if snapshot.location and not snapshot.copies:  # Its manage never ended.
            active.backend.adopting().unmanage_snapshot(active.snapshot(snapshot), active.server)
            return
        active.driver.delete_snapshot(active.snapshot(snapshot), active.server)
        with translate_error(Refusal, DriverError):  # The snapshot is no longer whole.
            for _, at in others:
                at.driver.delete_snapshot(at.snapshot(snapshot), at.server)


@step
def release_snapshot(job: SnapshotJob) -> None:
    if at := place_if_built(job):
        at.backend.adopting().unmanage_snapshot(at.snapshot(job.current()), at.server)


@step
def forget_snapshot(job: SnapshotJob) -> None:
    with job.write() as (tx, snapshot):
        job.service.dependents.require_none(tx, snapshot, Change.DELETE)
        departures.remove_snapshot(tx, snapshot)


@step
def revoke(job: RuleJob) -> None:
    with replication.access_lock(job.service, share_id := job.current().share_id):
        if at := place_if_built(job):
            replication.spread_access(job.service, share_id)
            at.driver.deny(target_of(job, at), rule_of(job.current()), at.server)
            replication.withdraw_access(job.service, job.current())


@step
def freeze(job: ShareJob) -> None:
    """Stop writes to the active instance."""
    with job.write() as (tx, share):
        SHARES.update(tx, share, is_frozen=True)
    at = place(job)
    at.backend.copying().set_read_only(at.share, at.server, read_only=True)


@step
def thaw(job: ShareJob) -> None:
    replication.thaw(job.service, job.current())


@step
def dismantle_server(job: ServerJob) -> None:
    """It stops answering on its addresses before they are free for another."""
    # A server whose build is undone has served none of the shares that wait for it.
    server = require_no_dependents(job) if job.current().status == "deleting" else job.current()
    driver = job.service.backend(server.backend).usable()
    driver.require_deletable(server_of(server))
    hosting.disconnect(job.service, server)
    driver.delete_server(server_of(server))
    with job.write() as (tx, server):
        bindings.release(tx, server.id)
        SERVERS.update(tx, server, network_id=None, addresses=[], is_built=False)


@step
def release_server(job: ServerJob) -> None:
    """The ports stay, as the server goes on answering on their addresses."""
    server = job.current()
    job.service.backend(server.backend).adopting().unmanage_server(server_of(server))
    with job.write() as (tx, server):
        bindings.leave_ports(tx, server.id)
        SERVERS.update(tx, server, network_id=None, addresses=[], is_built=False)


@step
def forget_server(job: ServerJob) -> None:
    with job.write() as (tx, server):
        bindings.leave_ports(tx, server.id)
        departures.remove_server(tx, server)


def _share(job: ShareJob | SnapshotJob | RuleJob, tx: Transaction) -> Share:
    record = job.record(tx)
    return record if isinstance(record, Share) else SHARES.get(tx, record.share_id)
