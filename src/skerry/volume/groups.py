"""Groups of volumes."""

from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Conflict, Invalid, as_invalid
from skerry.core.fields import Text
from skerry.core.lifecycle import Lifecycle
from skerry.placement.scheduler import require_zone
from skerry.volume import creating, operations, quotas, volumes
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
    GroupSnapshot,
    changeable,
)


class Described(Struct, kw_only=True):
    name: Text | None = None
    description: Text | None = None


class NewGroup(Described, kw_only=True):
    group_type: str
    volume_types: Annotated[list[str], Meta(min_length=1, max_length=100)]
    availability_zone: str | None = None


class GroupFromSource(Described, kw_only=True):
    group_snapshot_id: str | None = None
    source_group_id: str | None = None


class GroupChanges(Described, kw_only=True):
    add_volumes: str | None = None  # Ids between commas.
    remove_volumes: str | None = None


def create(ctx: Context[VolumeService], new: NewGroup) -> Group:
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
    quotas.admit(ctx.service, tx, GROUPS.charges(group))
    events.emit(tx, "volume.group.create.end", group)
    return GROUPS.insert(tx, group)


def create_from_source(ctx: Context[VolumeService], new: GroupFromSource) -> Group:
    """Make a group with a new volume for each one of a group, or of a group snapshot."""
    tx = ctx.tx
    if bool(new.group_snapshot_id) == bool(new.source_group_id):
        raise Invalid("Give one of 'group_snapshot_id' and 'source_group_id'.")
    if new.group_snapshot_id:
        require_available(taken := ctx.owned(GROUP_SNAPSHOTS, new.group_snapshot_id))
        model = GROUPS.get(tx, taken.group_id)
        members = SNAPSHOTS.all(tx, group_snapshot_id=taken.id)
        wanted = [creating.NewVolume(snapshot_id=each.id) for each in members]
    else:
        require_available(model := ctx.owned(GROUPS, new.source_group_id or ""))
        originals = VOLUMES.all(tx, group_id=model.id)
        wanted = [creating.NewVolume(source_volid=each.id, name=each.name) for each in originals]
    if not wanted:
        raise Invalid(f"Group {model.id} has no volumes to copy.")
    group = Group(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        group_type_id=model.group_type_id,
        type_ids=model.type_ids,
        zone=model.zone,
        **structs.asdict(new),
    )
    quotas.admit(ctx.service, tx, GROUPS.charges(group))
    group = ctx.service.engine.create(tx, operations.create_group, group)
    for each in wanted:
        volume = creating.draft(ctx, each, creating.Hints())
        creating.submit(ctx, structs.replace(volume, group_id=group.id, asked_zone=group.zone))
    return group


def update(ctx: Context[VolumeService], group_id: str, changes: GroupChanges) -> None:
    tx, group = ctx.tx, ctx.owned(GROUPS, group_id)
    labels = {"name": changes.name, "description": changes.description}
    labels = {key: value for key, value in labels.items() if value is not None}
    joining, leaving = _ids(changes.add_volumes), _ids(changes.remove_volumes)
    if not (labels or joining or leaving):
        raise Invalid("Give a 'name', a 'description', 'add_volumes' or 'remove_volumes'.")
    if both := joining & leaving:
        raise Invalid(f"Volume {min(both)} cannot be both added and removed.")
    if joining or (leaving and group.operation_id):
        require_available(group)
    for volume_id in leaving:
        if (volume := VOLUMES.first(tx, id=volume_id, group_id=group.id)) is None:
            raise Invalid(f"'remove_volumes' names {volume_id}, which is not in this group.")
        VOLUMES.update(tx, volume, group_id=None)
    for volume_id in joining:
        _join(ctx, group, volume_id)
    events.emit(tx, "volume.group.update.end", GROUPS.update(tx, group, **labels))


def delete(ctx: Context[VolumeService], group_id: str, *, with_volumes: bool) -> None:
    tx, group = ctx.tx, ctx.owned(GROUPS, group_id)
    GROUP_LIFECYCLE.require(group, "deleting")
    if count := GROUP_SNAPSHOTS.count(tx, group_id=group.id):
        raise Invalid(f"Group {group.id} still has group snapshots: {count}.")
    members = VOLUMES.all(tx, group_id=group.id)
    if members and not with_volumes:
        raise Invalid(f"Group {group.id} still has volumes, so it needs 'delete-volumes'.")
    for volume in members:
        if volume.status != "deleting":
            volumes.begin_deleting(ctx.service, tx, volume)
    ctx.service.engine.start(tx, operations.delete_group, group)


def delete_type(ctx: Context[VolumeService], reference: str) -> None:
    found = GROUP_TYPES.get(ctx.tx, ctx.caller, reference)
    GROUP_TYPES.delete(ctx.tx, found, GROUPS.count(ctx.tx, group_type_id=found.id))


def reset_status(
    ctx: Context[VolumeService], lifecycle: Lifecycle[Any], record_id: str, status: str
) -> None:
    """Reset a group or a group snapshot, unless its parts are changing with it."""
    if (record := ctx.owned(lifecycle.table, record_id)).operation_id:
        noun = lifecycle.table.noun.capitalize()
        raise Conflict(f"{noun} {record.id} is {record.status}. That will finish or roll back.")
    lifecycle.reset(ctx.tx, record, status)


def _join(ctx: Context[VolumeService], group: Group, volume_id: str) -> None:
    with as_invalid():
        volume = changeable(ctx, volume_id)
    objections = {
        f"is in group {volume.group_id}": volume.group_id not in (None, group.id),
        f"is {volume.status}": volume.status not in ("available", "in-use"),
        "belongs to another project": volume.project_id != group.project_id,
        "has a type that is not one of the group's": volume.type_id not in group.type_ids,
        f"is not in zone {group.zone}": group.zone not in (None, volume.zone),
    }
    for objection, holds in objections.items():
        if holds:
            raise Invalid(f"'add_volumes' names volume {volume.id}, which {objection}.")
    VOLUMES.update(ctx.tx, volume, group_id=group.id)


def _ids(text: str | None) -> set[str]:
    return {each.strip() for each in (text or "").split(",")} - {""}


def require_available(record: Group | GroupSnapshot) -> None:
    if record.status != "available":
        noun = "Group" if isinstance(record, Group) else "Group snapshot"
        raise Invalid(f"{noun} {record.id} is {record.status}, and must be available.")
