"""Share groups, and the snapshots that are taken of all their shares at one moment."""

from dataclasses import replace
from typing import Annotated

from msgspec import Meta, Struct, structs

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import (
    Conflict,
    Invalid,
    NotFound,
    NoValidHost,
    WrongStatus,
    as_invalid,
    translate_error,
)
from skerry.core.fields import Text
from skerry.placement.scheduler import Candidate, Demand, choose, require_zone
from skerry.placement.specs import unmet
from skerry.share import (
    departures,
    group_types,
    networks,
    operations,
    placing,
    snapshots,
    specs,
)
from skerry.share.service import ShareService
from skerry.share.statuses import GROUP_LIFECYCLE, GROUP_SNAPSHOT_LIFECYCLE, SNAPSHOT_LIFECYCLE
from skerry.share.tables import (
    GROUP_SNAPSHOTS,
    GROUP_TYPES,
    GROUPS,
    PLACE,
    SHARE_TYPES,
    SHARES,
    SNAPSHOTS,
    Group,
    GroupSnapshot,
    Share,
    Snapshot,
)
from skerry.storage.name_fields import Described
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


class NewGroupSnapshot(Struct):
    share_group_id: str
    name: Text | None = None
    description: Text | None = None


def create(ctx: Context[ShareService], new: NewGroup, *, type_limits_zones: bool = True) -> Group:
    service, tx = ctx.service, ctx.tx
    if new.availability_zone:
        require_zone(new.availability_zone, service.pools.zones, NotFound)
    with as_invalid():
        origin, members = _source(ctx, new)
        if origin:
            new = structs.replace(
                new,
                share_group_type_id=origin.group_type_id,
                share_types=origin.share_type_ids,
                share_network_id=origin.share_network_id,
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
    limiting = share_types if type_limits_zones else []
    zones = placing.allowed_zones(tx, limiting, group.share_network_id, group.zone)
    service.quota.admit(tx, GROUPS.charges(group))
    demand = Demand({GIB_UNIT: sum(each.size for each in members)}, zones, group_type.extra_specs)
    try:
        pool = _best_pool(ctx, demand, share_types, origin)
    except NoValidHost as error:
        return service.engine.refuse(tx, operations.create_group, group, str(error))
    server_id = origin and origin.share_server_id
    server_id = server_id or placing.server_for(
        service, tx, group.project_id, group.share_network_id, pool.name
    )
    group = structs.replace(group, pool=pool.name, zone=pool.zone, share_server_id=server_id)
    group = service.engine.create(tx, operations.create_group, group)
    for member in members:
        _clone(ctx, group, member)
    return group


def delete(ctx: Context[ShareService], group_id: str, *, force: bool = False) -> None:
    """Nothing of a group is on a back end but its shares."""
    group = ctx.owned(GROUPS, group_id)
    ctx.service.dependents.require_none(ctx.tx, group, Change.DELETE)
    if not force:
        with translate_error(WrongStatus, Conflict):
            GROUP_LIFECYCLE.require(group, "deleting")
    departures.remove_group(ctx.tx, group)


def create_snapshot(ctx: Context[ShareService], new: NewGroupSnapshot) -> GroupSnapshot:
    with as_invalid():
        group = ctx.owned(GROUPS, new.share_group_id)
    if group.status != "available":
        raise Conflict(f"Share group {group.id} is {group.status}, and must be available.")
    whole = GroupSnapshot(
        project_id=group.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        name=new.name,
        description=new.description,
        group_id=group.id,
    )
    ctx.service.quota.admit(ctx.tx, GROUP_SNAPSHOTS.charges(whole))
    whole = ctx.service.engine.create(ctx.tx, operations.create_group_snapshot, whole)
    for share in SHARES.all(ctx.tx, group_id=group.id):
        if share.status != "available":
            raise Conflict(
                f"Share {share.id} of the group is {share.status}, and must be available."
            )
        member = snapshots.of(ctx, share, Described())
        SNAPSHOTS.insert(ctx.tx, structs.replace(member, group_snapshot_id=whole.id))
    return whole


def delete_snapshot(ctx: Context[ShareService], snapshot_id: str, *, force: bool = False) -> None:
    whole = ctx.owned(GROUP_SNAPSHOTS, snapshot_id)
    for member in SNAPSHOTS.all(ctx.tx, group_snapshot_id=whole.id):
        ctx.service.dependents.require_none(ctx.tx, member, Change.DELETE)
        SNAPSHOT_LIFECYCLE.reset(ctx.tx, member, "deleting")
    if force:
        whole = GROUP_SNAPSHOT_LIFECYCLE.reset(ctx.tx, whole, "error")
    with translate_error(WrongStatus, Conflict):
        ctx.service.engine.start(ctx.tx, operations.delete_group_snapshot, whole)


def _source(ctx: Context[ShareService], new: NewGroup) -> tuple[Group | None, list[Snapshot]]:
    if not new.source_share_group_snapshot_id:
        return None, []
    whole = ctx.owned(GROUP_SNAPSHOTS, new.source_share_group_snapshot_id)
    if whole.status != "available":
        raise Conflict(f"Share group snapshot {whole.id} is {whole.status}, and must be available.")
    origin = GROUPS.get(ctx.tx, whole.group_id)
    if new.share_types or new.share_network_id not in (None, origin.share_network_id):
        raise Invalid("A group from a snapshot has the share types and the network of its source.")
    return origin, SNAPSHOTS.all(ctx.tx, group_snapshot_id=whole.id)


def _share_types(
    ctx: Context[ShareService], group_type: StorageType, new: NewGroup
) -> list[StorageType]:
    offered = group_types.share_type_ids(ctx.tx, group_type)
    found = [SHARE_TYPES.get(ctx.tx, ctx.caller, each) for each in new.share_types or offered]
    for share_type in found:
        if share_type.id not in offered:
            raise Invalid(
                f"The share group type {group_type.name} lacks the share type {share_type.name}."
            )
        networks.for_type(ctx, new.share_network_id, share_type)
    return list({share_type.id: share_type for share_type in found}.values())


def _best_pool(
    ctx: Context[ShareService], demand: Demand, kinds: list[StorageType], origin: Group | None
) -> Candidate:
    candidates, vetoes = ctx.service.pools.candidates(ctx.tx), {}
    for pool in candidates:
        for kind in kinds:
            if lacking := unmet(specs.capabilities(kind.extra_specs), pool.capabilities):
                vetoes[pool.name] = f"does not offer {lacking}"
        if origin and pool.name != origin.pool:
            vetoes[pool.name] = "is not the pool of the group snapshot"
    return choose(candidates, replace(demand, vetoes=vetoes))


def _clone(ctx: Context[ShareService], group: Group, member: Snapshot) -> None:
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
        **{name: getattr(parent, name) for name in PLACE},
    )
    ctx.service.quota.admit(ctx.tx, SHARES.charges(share))
    ctx.service.engine.create(ctx.tx, operations.create_share, share)
