"""Replicas, as their owners see them. The active one is the share's own instance."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from msgspec import Struct, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid, NoValidHost
from skerry.core.periodic import Task
from skerry.placement.scheduler import Candidate, require_zone
from skerry.share import hints, operations, placing, replication, secondaries, shares
from skerry.share.service import ShareService
from skerry.share.statuses import REPLICA_LIFECYCLE
from skerry.share.tables import REPLICAS, SHARE_TYPES, SHARES, Replica, Share
from skerry.storage.pools import backend_name

STATES = ("in_sync", "out_of_sync", "error")


class NewReplica(Struct):
    share_id: str
    availability_zone: str | None = None
    scheduler_hints: hints.OnlyHost | None = None


class Instance(NamedTuple):
    share: Share  # As it is seen from this instance.
    replica: Replica | None  # None for the active one.

    @property
    def state(self) -> str | None:
        if self.replica:
            return None if self.replica.migration else self.replica.state
        return "active" if self.share.replication_type else None

    @property
    def is_read_only(self) -> bool:
        return self.replica is not None or self.share.is_frozen


def instances(tx: Transaction, rows: Sequence[Share]) -> list[Instance]:
    """Return every instance of these shares, each share's active one first."""
    others = REPLICAS.grouped(tx, "share_id", (share.id for share in rows))
    return [
        instance
        for share in rows
        for instance in (
            Instance(share, None),
            *(Instance(replica.as_share(share), replica) for replica in others[share.id]),
        )
    ]


def find_instance(tx: Transaction, instance_id: str) -> Instance | None:
    if replica := REPLICAS.find(tx, instance_id):
        return Instance(replica.as_share(SHARES.get(tx, replica.share_id)), replica)
    share = SHARES.first(tx, instance_id=instance_id)
    return Instance(share, None) if share else None


def get(ctx: Context[ShareService], replica_id: str) -> Instance:
    found = find_instance(ctx.tx, replica_id)
    if not (found and found.state and ctx.caller.may_access(found.share)):
        raise REPLICAS.not_found(replica_id)
    return found


def row_for(share: Share, status: str) -> Replica:
    """Return a further instance of a share, which has no place yet."""
    return Replica(
        project_id=share.project_id,
        user_id=share.user_id,
        status=status,
        share_id=share.id,
        type_id=share.type_id,
        features=share.features,
        size=share.size,
        pool=None,
        zone=None,
        share_network_id=share.share_network_id,
    )


def placed(service: ShareService, tx: Transaction, replica: Replica, pool: Candidate) -> Replica:
    network_id = replica.share_network_id
    server_id = placing.server_for(service, tx, replica.project_id, network_id, pool.name)
    return structs.replace(replica, pool=pool.name, zone=pool.zone, share_server_id=server_id)


def create(
    ctx: Context[ShareService], new: NewReplica, *, type_limits_zones: bool = True
) -> Instance:
    service, tx, share = ctx.service, ctx.tx, shares.get_own(ctx, new.share_id)
    if not share.replication_type:
        raise Invalid(f"Share {share.id} was made with a type that has no replication_type.")
    if share.group_id:
        raise Invalid(f"Share {share.id} is in a share group, so it cannot be replicated.")
    if share.status != "available" or share.pool is None:
        raise Invalid(f"Share {share.id} is {share.status}, and must be available.")
    if new.availability_zone:
        require_zone(new.availability_zone, service.pools.zones)
    limiting = [SHARE_TYPES.table.get(tx, share.type_id)] if type_limits_zones else []
    zones = placing.allowed_zones(tx, limiting, share.share_network_id, new.availability_zone)
    hints.pin(ctx, new.scheduler_hints or hints.OnlyHost(), wishes := placing.Wishes())
    replica = row_for(share, "creating")
    service.quota.admit(tx, REPLICAS.charges(replica))
    try:
        pool = placing.pool_for_replica(service, tx, share, replica.id, zones, wishes)
    except NoValidHost as error:
        replica = structs.replace(replica, state="error")
        replica = service.engine.refuse(tx, operations.create_replica, replica, str(error))
    else:
        replica = placed(service, tx, replica, pool)
        replica = service.engine.create(tx, operations.create_replica, replica)
    return Instance(replica.as_share(share), replica)


def delete(ctx: Context[ShareService], instance: Instance, *, force: bool = False) -> None:
    replica = _secondary(instance, "be deleted. Promote another, or delete the share")
    if SHARES.get(ctx.tx, replica.share_id).status in ("migrating", "replication_change"):
        raise Conflict(f"Share {replica.share_id} is changing its active instance.")
    ctx.service.dependents.require_none(ctx.tx, replica, Change.DELETE)
    if force:
        replica = REPLICA_LIFECYCLE.reset(ctx.tx, replica, "error")
    operation = operations.force_delete_replica if force else operations.delete_replica
    ctx.service.engine.start(ctx.tx, operation, replica)


def promote(ctx: Context[ShareService], replica: Replica) -> Instance:
    share = SHARES.get(ctx.tx, replica.share_id)
    REPLICA_LIFECYCLE.require(replica, "replication_change")
    shares.require_settled(ctx, share)
    if replica.state != "in_sync":
        ctx.caller.require_admin(f"promote a replica that is {replica.state}")
    replica = REPLICA_LIFECYCLE.move(ctx.tx, replica, "replication_change", operation_id=None)
    ctx.service.engine.start(ctx.tx, operations.promote_replica, share)
    return Instance(replica.as_share(share), replica)


def resync(ctx: Context[ShareService], replica: Replica) -> None:
    if replica.status != "available":
        raise Invalid(f"Replica {replica.id} is {replica.status}, and must be available.")
    _start_sync(ctx.service, ctx.tx, replica)


def reset_status(ctx: Context[ShareService], instance: Instance, status: str) -> None:
    if instance.replica:
        if instance.replica.status == "replication_change":
            secondaries.call_off_promotion(ctx.tx, instance.share.id)
        secondaries.call_off_migration(ctx.tx, instance.share.id)
        REPLICA_LIFECYCLE.reset(ctx.tx, REPLICAS.get(ctx.tx, instance.replica.id), status)
    else:
        shares.reset_status(ctx, instance.share, status)


def reset_state(ctx: Context[ShareService], instance: Instance, state: str) -> None:
    if state != instance.state:
        replica = _secondary(instance, "have another state. Promote another")
        if state not in STATES:
            raise Invalid(f"The state must be one of {', '.join(STATES)}, not '{state}'.")
        REPLICAS.update(ctx.tx, replica, state=state)


def tasks(service: ShareService) -> Iterator[Task]:
    yield Task("sync the shares' replicas", partial(_sync_due, service))
    with service.db.read() as tx:
        own = SHARES.c.pool.in_(service.pools.own())
        frozen = SHARES.all(tx, own, is_frozen=True, status="available")
    for share in frozen:
        place = (backend_name(share.pool or ""), share.project_id)
        yield Task(f"make share {share.id} writable", partial(_thaw, service, share.id), *place)


def _sync_due(service: ShareService) -> None:
    """Start the syncs that are due, and notice lag."""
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
                _start_sync(service, tx, replica)


def _thaw(service: ShareService, share_id: str) -> None:
    """A failed promotion or migration can leave a share read-only."""
    with service.engine.locks.hold(share_id):
        with service.db.read() as tx:
            share = SHARES.first(tx, id=share_id, status="available")
        if share:
            replication.thaw(service, share)


def _start_sync(service: ShareService, tx: Transaction, replica: Replica) -> None:
    due_at = tx.now + timedelta(seconds=service.settings.replica_sync_seconds)
    service.engine.start(tx, operations.sync_replica, replica, due_at=due_at)


def _secondary(instance: Instance, cannot: str) -> Replica:
    if instance.replica is None:
        raise Invalid(f"Replica {instance.share.instance_id} is active, so it cannot {cannot}.")
    return instance.replica
