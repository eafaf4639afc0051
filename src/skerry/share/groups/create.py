"""Creating a share group, empty or from a group snapshot."""

from typing import Annotated

from msgspec import Meta, Struct, structs

from skerry.core.context import Context
from skerry.core.errors import Conflict, DriverError, Invalid, NotFound, NoValidHost, as_invalid
from skerry.core.fields import Text
from skerry.core.lifecycle import is_held
from skerry.core.operations import operation, waiting_step
from skerry.placement.scheduler import Demand, require_zone
from skerry.share.group_types.records import share_type_ids
from skerry.share.jobs import GroupJob
from skerry.share.networks.lookup import network_id_for_type
from skerry.share.scheduler.choose_pool import choose_group_pool
from skerry.share.scheduler.zones import allowed_zones
from skerry.share.servers.create import find_or_create_server
from skerry.share.servers.steps import await_server
from skerry.share.service import ShareService
from skerry.share.shares.create import create_share_operation
from skerry.share.tables import (
    GROUP_LIFECYCLE,
    GROUP_SNAPSHOTS,
    GROUP_TYPES,
    GROUPS,
    INSTANCE_FIELDS,
    SHARE_TYPES,
    SHARES,
    SNAPSHOTS,
    Group,
    Share,
    Snapshot,
)
from skerry.storage.pools import GIB_UNIT
from skerry.storage.types import StorageType


class NewGroup(Struct):
    name: Text | None = None
    description: Text | None = None
    share_group_type_id: str | None = None
    share_types: Annotated[list[str], Meta(max_length=64)] | None = None
    share_network_id: str | None = None
    source_share_group_snapshot_id: str | None = None
    availability_zone: str | None = None


def create_group(
    ctx: Context[ShareService], new: NewGroup, *, check_type_zones: bool = True
) -> Group:
    service, tx = ctx.service, ctx.tx
    if new.availability_zone:
        require_zone(new.availability_zone, service.pools.zones, NotFound)
    with as_invalid():
        source, members = _source_group(ctx, new)
        if source:
            new = structs.replace(
                new,
                share_group_type_id=source.group_type_id,
                share_types=source.share_type_ids,
                share_network_id=source.share_network_id,
            )
        group_type = GROUP_TYPES.choose(tx, ctx.caller, new.share_group_type_id)
        share_types = _share_types(ctx, group_type, new)
    group = Group(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        name=new.name,
        description=new.description,
        group_type_id=group_type.id,
        share_type_ids=[each.id for each in share_types],
        share_network_id=new.share_network_id or None,
        source_id=new.source_share_group_snapshot_id or None,
        zone=new.availability_zone or None,
    )
    types_to_check = share_types if check_type_zones else []
    zones = allowed_zones(tx, types_to_check, group.share_network_id, group.zone)
    service.quota.admit(tx, GROUPS.charges(group))
    demand = Demand({GIB_UNIT: sum(each.size for each in members)}, zones, group_type.extra_specs)
    try:
        pool = choose_group_pool(service, tx, demand, share_types, group.share_network_id, source)
    except NoValidHost as error:
        return service.engine.refuse(tx, create_group_operation, group, str(error))
    server_id = source and source.share_server_id
    server_id = server_id or find_or_create_server(
        service, tx, group.project_id, group.share_network_id, pool.name
    )
    group = structs.replace(group, pool=pool.name, zone=pool.zone, share_server_id=server_id)
    group = service.engine.create(tx, create_group_operation, group)
    for member in members:
        _create_share_from(ctx, group, member)
    return group


def _source_group(ctx: Context[ShareService], new: NewGroup) -> tuple[Group | None, list[Snapshot]]:
    """Return the group whose snapshot the request names, if any, and that snapshot's members."""
    if not new.source_share_group_snapshot_id:
        return None, []
    group_snapshot = ctx.owned(GROUP_SNAPSHOTS, new.source_share_group_snapshot_id)
    if group_snapshot.status != "available":
        raise Conflict(
            f"Share group snapshot {group_snapshot.id} is {group_snapshot.status}, "
            "and must be available."
        )
    source = GROUPS.get(ctx.tx, group_snapshot.group_id)
    if new.share_types or new.share_network_id not in (None, source.share_network_id):
        raise Invalid("A group from a snapshot has the share types and the network of its source.")
    return source, SNAPSHOTS.all(ctx.tx, group_snapshot_id=group_snapshot.id)


def _share_types(
    ctx: Context[ShareService], group_type: StorageType, new: NewGroup
) -> list[StorageType]:
    """Return the share types that the request names, or by default all of the group type's."""
    offered = share_type_ids(ctx.tx, group_type)
    found = [SHARE_TYPES.get(ctx.tx, ctx.caller, each) for each in new.share_types or offered]
    for share_type in found:
        if share_type.id not in offered:
            raise Invalid(
                f"The share group type {group_type.name} lacks the share type {share_type.name}."
            )
        network_id_for_type(ctx, new.share_network_id, share_type)
    return list({share_type.id: share_type for share_type in found}.values())


def _create_share_from(ctx: Context[ShareService], group: Group, member: Snapshot) -> None:
    """Create a share in the new group from one member of the group snapshot."""
    parent = SHARES.get(ctx.tx, member.share_id)
    share = Share(
        project_id=group.project_id,
        user_id=group.user_id,
        status="creating",
        name=parent.name,
        description=None,
        metadata={},
        size=member.size,
        protocol=parent.protocol,
        is_public=False,
        replication_type=parent.replication_type,
        snapshot_id=member.id,
        group_id=group.id,
        is_from_group_snapshot=True,
        **{name: getattr(parent, name) for name in INSTANCE_FIELDS if name != "instance_metadata"},
    )
    ctx.service.quota.admit(ctx.tx, SHARES.charges(share))
    ctx.service.engine.create(ctx.tx, create_share_operation, share)


@operation("share.group.create.v1", GROUP_LIFECYCLE, during="creating", failed="error")
def create_group_operation(job: GroupJob) -> None:
    """Wait for the group's server, and for any shares, which have operations of their own."""
    await_server(job)
    await_shares(job)


@waiting_step
def await_shares(job: GroupJob) -> None:
    busy = is_held(SHARES)
    job.wait_for(lambda tx: SHARES.first(tx, busy, group_id=job.id))
    with job.write() as (tx, group):
        if failed := SHARES.first(tx, group_id=group.id, status="error"):
            raise DriverError(f"Share {failed.id} of the group could not be made. {failed.fault}")
        GROUP_LIFECYCLE.settle(tx, group, "available")
