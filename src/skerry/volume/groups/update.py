"""Renaming a group, and adding or removing its volumes."""

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Invalid, as_invalid
from skerry.volume.groups.create import NameAndDescription
from skerry.volume.groups.lookup import require_available
from skerry.volume.service import VolumeService
from skerry.volume.tables import GROUPS, VOLUMES, Group, get_changeable_volume


class GroupChanges(NameAndDescription, kw_only=True):
    add_volumes: str | None = None  # Cinder takes the ids in one string, separated by commas.
    remove_volumes: str | None = None


def update_group(ctx: Context[VolumeService], group_id: str, request: GroupChanges) -> None:
    tx, group = ctx.tx, ctx.owned(GROUPS, group_id)
    changes = {"name": request.name, "description": request.description}
    changes = {key: value for key, value in changes.items() if value is not None}
    to_add, to_remove = _split_ids(request.add_volumes), _split_ids(request.remove_volumes)
    if not (changes or to_add or to_remove):
        raise Invalid("Give a 'name', a 'description', 'add_volumes' or 'remove_volumes'.")
    if both := to_add & to_remove:
        raise Invalid(f"Volume {min(both)} cannot be both added and removed.")
    if to_add or (to_remove and group.operation_id):
        require_available(group)
    for volume_id in to_remove:
        if (volume := VOLUMES.first(tx, id=volume_id, group_id=group.id)) is None:
            raise Invalid(f"'remove_volumes' names {volume_id}, which is not in this group.")
        VOLUMES.update(tx, volume, group_id=None)
    for volume_id in to_add:
        _add_volume(ctx, group, volume_id)
    events.emit(tx, "volume.group.update.end", GROUPS.update(tx, group, **changes))


def _add_volume(ctx: Context[VolumeService], group: Group, volume_id: str) -> None:
    with as_invalid():
        volume = get_changeable_volume(ctx, volume_id)
    problems = {
        f"is in group {volume.group_id}": volume.group_id not in (None, group.id),
        f"is {volume.status}": volume.status not in ("available", "in-use"),
        "belongs to another project": volume.project_id != group.project_id,
        "has a type that is not one of the group's": volume.type_id not in group.type_ids,
        f"is not in zone {group.zone}": group.zone not in (None, volume.zone),
    }
    for problem, applies in problems.items():
        if applies:
            raise Invalid(f"'add_volumes' names volume {volume.id}, which {problem}.")
    VOLUMES.update(ctx.tx, volume, group_id=group.id)


def _split_ids(text: str | None) -> set[str]:
    return {each.strip() for each in (text or "").split(",")} - {""}
