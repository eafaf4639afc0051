"""Creating a group: empty, or with a copy of each volume of a group or a group snapshot."""

from typing import Annotated

from msgspec import Meta, Struct, structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Text
from skerry.core.operations import operation, settle, wait_for_children, waiting_step
from skerry.placement.scheduler import require_zone
from skerry.volume.groups.lookup import require_available
from skerry.volume.jobs import GroupJob
from skerry.volume.quotas.enforce import require_quota
from skerry.volume.scheduler.hints import Hints
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    GROUP_LIFECYCLE,
    GROUP_SNAPSHOTS,
    GROUP_TYPES,
    GROUPS,
    SNAPSHOTS,
    VOLUME_TYPES,
    VOLUMES,
    Group,
)
from skerry.volume.volumes.create import NewVolume, build_volume, start_creating_volume


class NameAndDescription(Struct, kw_only=True):
    name: Text | None = None
    description: Text | None = None


class NewGroup(NameAndDescription, kw_only=True):
    group_type: str
    volume_types: Annotated[list[str], Meta(min_length=1, max_length=100)]
    availability_zone: str | None = None


class GroupFromSource(NameAndDescription, kw_only=True):
    group_snapshot_id: str | None = None
    source_group_id: str | None = None


def create_group(ctx: Context[VolumeService], new: NewGroup) -> Group:
    """Create an empty group, which is only a row and so needs no operation."""
    tx, caller = ctx.tx, ctx.caller
    if new.availability_zone:
        require_zone(new.availability_zone, ctx.service.pools.zones)
    type_ids = [VOLUME_TYPES.get(tx, caller, each).id for each in new.volume_types]
    group = Group(
        project_id=caller.project_id,
        user_id=caller.user_id,
        status="available",
        name=new.name,
        description=new.description,
        group_type_id=GROUP_TYPES.get(tx, caller, new.group_type).id,
        type_ids=list(dict.fromkeys(type_ids)),
        zone=new.availability_zone,
    )
    require_quota(ctx.service, tx, GROUPS.charges(group))
    events.emit(tx, "volume.group.create.end", group)
    return GROUPS.insert(tx, group)


def create_group_from_source(ctx: Context[VolumeService], new: GroupFromSource) -> Group:
    source, members = _resolve_source(ctx, new)
    if not members:
        raise Invalid(f"Group {source.id} has no volumes to copy.")
    group = Group(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        group_type_id=source.group_type_id,
        type_ids=source.type_ids,
        zone=source.zone,
        **structs.asdict(new),
    )
    require_quota(ctx.service, ctx.tx, GROUPS.charges(group))
    group = ctx.service.engine.create(ctx.tx, create_group_operation, group)
    for request in members:
        volume = build_volume(ctx, request, Hints())
        start_creating_volume(
            ctx, structs.replace(volume, group_id=group.id, asked_zone=group.zone)
        )
    return group


def _resolve_source(
    ctx: Context[VolumeService], new: GroupFromSource
) -> tuple[Group, list[NewVolume]]:
    """Return the group that the new one is modelled on, and a request for each new volume."""
    if bool(new.group_snapshot_id) == bool(new.source_group_id):
        raise Invalid("Give one of 'group_snapshot_id' and 'source_group_id'.")
    if new.group_snapshot_id:
        require_available(group_snapshot := ctx.owned(GROUP_SNAPSHOTS, new.group_snapshot_id))
        source = GROUPS.get(ctx.tx, group_snapshot.group_id)
        snapshots = SNAPSHOTS.all(ctx.tx, group_snapshot_id=group_snapshot.id)
        return source, [NewVolume(snapshot_id=each.id) for each in snapshots]
    require_available(source := ctx.owned(GROUPS, new.source_group_id or ""))
    volumes = VOLUMES.all(ctx.tx, group_id=source.id)
    return source, [NewVolume(source_volid=each.id, name=each.name) for each in volumes]


@operation("volume.group.create.v1", GROUP_LIFECYCLE, during="creating", failed="error")
def create_group_operation(job: GroupJob) -> None:
    """Make the group available once each of its volumes has been created by its own operation."""
    await_volumes(job)
    settle(job, "available")


@waiting_step
def await_volumes(job: GroupJob) -> None:
    unfinished = VOLUMES.c.status.in_(["creating", "error"])
    wait_for_children(job, lambda tx: VOLUMES.all(tx, unfinished, group_id=job.id))
