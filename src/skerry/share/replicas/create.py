"""Creating a replica of a share."""

from typing import Annotated

from msgspec import Struct, structs

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, NoValidHost, as_invalid
from skerry.core.operations import operation, step, stored_as
from skerry.http.microversions import versioned
from skerry.placement.scheduler import Candidate, require_zone
from skerry.share import microversions as mv
from skerry.share.drivers.protocol import REPLICATION
from skerry.share.jobs import ReplicaJob
from skerry.share.metadata import Metadata
from skerry.share.networks.lookup import network_id_for_type
from skerry.share.replicas.delete import discard_replica, forget_copies
from skerry.share.replicas.sync import catch_up, next_sync_time
from skerry.share.scheduler.choose_pool import choose_replica_pool
from skerry.share.scheduler.constraints import PoolConstraints
from skerry.share.scheduler.hints import HostHint, apply_host_hint
from skerry.share.scheduler.zones import allowed_zones
from skerry.share.servers.create import find_or_create_server
from skerry.share.servers.steps import await_server
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_changeable_share
from skerry.share.shares.mount_point_name import is_name_held_beside
from skerry.share.tables import (
    REPLICA_LIFECYCLE,
    REPLICAS,
    SHARE_TYPES,
    Replica,
    Share,
    ShareInstance,
)


class NewReplica(Struct):
    share_id: str
    availability_zone: str | None = None
    share_network_id: Annotated[str | None, versioned(since=mv.REPLICA_SHARE_NETWORK)] = None
    metadata: Annotated[Metadata | None, versioned(since=mv.REPLICA_METADATA, ignored=True)] = None
    scheduler_hints: Annotated[
        HostHint | None, versioned(since=mv.ONLY_HOST_HINT, ignored=True)
    ] = None


def create_replica(
    ctx: Context[ShareService], new: NewReplica, *, check_type_zones: bool = True
) -> ShareInstance:
    service, tx, share = ctx.service, ctx.tx, get_changeable_share(ctx, new.share_id)
    if REPLICATION in share.lacks:
        raise Invalid(f"Share {share.id} is a plain directory, which has no replicas.")
    if not share.replication_type:
        raise Invalid(f"Share {share.id} was made with a type that has no replication_type.")
    if share.group_id:
        raise Invalid(f"Share {share.id} is in a share group, so it cannot be replicated.")
    if share.status != "available" or share.pool is None:
        raise Invalid(f"Share {share.id} is {share.status}, and must be available.")
    if new.availability_zone:
        require_zone(new.availability_zone, service.pools.zones)
    share_type = SHARE_TYPES.table.get(tx, share.type_id)
    placed = share  # As it is seen from the new instance.
    if new.share_network_id:
        with as_invalid(), ctx.as_owner(share) as owner:
            network_id = network_id_for_type(owner, new.share_network_id, share_type)
        placed = structs.replace(share, share_network_id=network_id)
    types_to_check = [share_type] if check_type_zones else []
    zones = allowed_zones(tx, types_to_check, placed.share_network_id, new.availability_zone)
    apply_host_hint(ctx, new.scheduler_hints or HostHint(), constraints := PoolConstraints())
    replica = replica_row(placed, "creating")
    replica = structs.replace(replica, instance_metadata=new.metadata or {})
    service.quota.admit(tx, REPLICAS.charges(replica))
    try:
        pool = choose_replica_pool(service, tx, placed, replica.id, zones, constraints)
    except NoValidHost as error:
        replica = structs.replace(replica, state="error")
        replica = service.engine.refuse(tx, create_replica_operation, replica, str(error))
    else:
        replica = assign_pool(service, tx, replica, pool)
        replica = service.engine.create(tx, create_replica_operation, replica)
    return ShareInstance(replica.as_share(share), replica)


def replica_row(share: Share, status: str) -> Replica:
    """Return the row of a further instance of a share, which has no pool and is not stored yet."""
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
        instance_metadata=share.instance_metadata,
        share_network_id=share.share_network_id,
    )


def assign_pool(
    service: ShareService, tx: Transaction, replica: Replica, pool: Candidate
) -> Replica:
    """Return the row with its pool and its share server, which is created if need be."""
    network_id = replica.share_network_id
    server_id = find_or_create_server(service, tx, replica.project_id, network_id, pool.name)
    replica = structs.replace(replica, pool=pool.name, zone=pool.zone, share_server_id=server_id)
    return structs.replace(replica, has_default_name=is_name_held_beside(tx, replica))


def _undo(job: ReplicaJob) -> None:
    discard_replica(job)
    release_pool(job)


@operation(
    "share.replica.create.v1", REPLICA_LIFECYCLE, during="creating", failed="error", undo=_undo
)
def create_replica_operation(job: ReplicaJob) -> None:
    await_server(job)
    first_sync(job)


@step
@stored_as("seed")
def first_sync(job: ReplicaJob) -> None:
    with job.write() as (tx, replica):
        REPLICAS.update(tx, replica, due_at=next_sync_time(job.service, tx))
    catch_up(job)


@step
@stored_as("leave_pool")
def release_pool(job: ReplicaJob) -> None:
    """Give back the room that a failed replica had claimed in its pool."""
    with job.write() as (tx, replica):
        forget_copies(tx, replica)
        REPLICAS.update(tx, replica, pool=None, state="error")
