"""Accepting a request for a volume: its checks, its quota and its pool, in one transaction."""

from typing import Annotated

from msgspec import Meta, Struct, field, structs

from skerry.core.context import Context
from skerry.core.errors import Invalid, NoValidHost
from skerry.core.fields import Flag, Positive, boolean
from skerry.placement.scheduler import require_zone
from skerry.storage.types import StorageType
from skerry.volume import operations, placing, quotas, sources, specs, types
from skerry.volume.labels import Labelled
from skerry.volume.service import VolumeService
from skerry.volume.sources import Source
from skerry.volume.tables import GROUPS, VOLUME_TYPES, VOLUMES, Group, Volume

NO_BACKUPS = "This cloud has no backup service. Take a snapshot, or upload the volume to an image."

VolumeIds = str | Annotated[list[str], Meta(max_length=100)]


class Hints(Struct):
    same_host: VolumeIds = []
    different_host: VolumeIds = []


class NewVolume(Labelled, kw_only=True):
    size: Positive | None = None
    volume_type: str | None = None
    availability_zone: str | None = None
    snapshot_id: str | None = None
    source_volid: str | None = None
    source_replica: str | None = None
    image_ref: str | None = field(name="imageRef", default=None)
    image_id: str | None = None
    backup_id: str | None = None
    group_id: str | None = None
    consistencygroup_id: str | None = None
    multiattach: Flag | None = None


def create(ctx: Context[VolumeService], new: NewVolume, hints: Hints | None = None) -> Volume:
    """A volume that no pool fits is stored all the same, in `error` and with a message."""
    return submit(ctx, draft(ctx, new, hints or Hints()))


def submit(ctx: Context[VolumeService], volume: Volume) -> Volume:
    service, tx = ctx.service, ctx.tx
    quotas.admit_volume(service, tx, volume)
    try:
        volume = placing.place(service, tx, volume)
    except NoValidHost as error:
        return service.engine.refuse(tx, operations.create, volume, str(error))
    return service.engine.create(tx, operations.create, volume)


def draft(ctx: Context[VolumeService], new: NewVolume, hints: Hints) -> Volume:
    """Check a request, and return the volume that it asks for."""
    source = _source(ctx, new)
    group = _group(ctx, new)
    volume_type = _type(ctx, new, source, group)
    volume = of_type(ctx, volume_type, new, _size(new, source))
    if boolean(new.multiattach or False, "multiattach") and not volume.multiattach:
        raise Invalid("'multiattach' needs a volume type with the extra spec multiattach.")
    zone = _zone(ctx, new, source, group, volume_type)
    return structs.replace(
        volume,
        zone=zone,
        asked_zone=zone,
        group_id=group and group.id,
        same_host=_partners(ctx, hints.same_host),
        different_host=_partners(ctx, hints.different_host),
        **source.inherited,
    )


def of_type(
    ctx: Context[VolumeService], volume_type: StorageType, labelled: Labelled, size: int
) -> Volume:
    return Volume(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        name=labelled.labels[0],
        description=labelled.labels[1],
        metadata=labelled.metadata or {},
        size=size,
        type_id=volume_type.id,
        zone=None,
        multiattach=specs.is_on(volume_type.extra_specs, specs.MULTIATTACH),
        thick=specs.is_thick(volume_type.extra_specs),
    )


def _source(ctx: Context[VolumeService], new: NewVolume) -> Source:
    if new.backup_id:
        raise Invalid(f"'backup_id' cannot be used. {NO_BACKUPS}")
    offered = {
        "snapshot_id": (new.snapshot_id, sources.of_snapshot),
        "source_volid": (new.source_volid, sources.of_volume),
        "source_replica": (new.source_replica, sources.of_replica),
        "imageRef": (new.image_ref or new.image_id, sources.of_image),
    }
    named = {key: (value, find) for key, (value, find) in offered.items() if value}
    if len(named) > 1:
        raise Invalid(f"A volume has at most one source, not {' and '.join(map(repr, named))}.")
    return next((find(ctx, value) for value, find in named.values()), Source())


def _size(new: NewVolume, source: Source) -> int:
    size = new.size or (source.size if source.gives_size else None)
    if size is None:
        raise Invalid("A volume needs a 'size', in GiB.")
    if source.size and size < source.size:
        raise Invalid(f"'size' is {size} GiB, and {source.title} needs {source.size} GiB.")
    return size


def _group(ctx: Context[VolumeService], new: NewVolume) -> Group | None:
    if new.group_id and new.consistencygroup_id not in (None, "", new.group_id):
        raise Invalid("'group_id' and 'consistencygroup_id' name different groups.")
    if not (group_id := new.group_id or new.consistencygroup_id):
        return None
    group = ctx.owned(GROUPS, group_id)
    if group.status != "available" or group.project_id != ctx.caller.project_id:
        raise Invalid(f"'group_id' must name an available group of this project, not {group.id}.")
    return group


def _type(
    ctx: Context[VolumeService], new: NewVolume, source: Source, group: Group | None
) -> StorageType:
    if new.volume_type:
        chosen = VOLUME_TYPES.get(ctx.tx, ctx.caller, new.volume_type)
    elif group:
        raise Invalid("A volume in a group needs a 'volume_type', which is one of the group's.")
    elif source.volume_type:
        chosen = VOLUME_TYPES.get(ctx.tx, ctx.caller, source.volume_type)
    else:
        chosen = types.default(ctx.tx, ctx.caller.project_id)
    if group and chosen.id not in group.type_ids:
        raise Invalid(f"'volume_type' {chosen.name} is not one of those of group {group.id}.")
    pool = None if chosen.id == source.volume_type else source.bound_to
    if pool and not placing.suits_backend(ctx.service, ctx.tx, chosen, pool):
        raise Invalid(
            f"'volume_type' must be that of {source.title}, or one that it can be retyped to "
            f"where it is, and {chosen.name} is neither."
        )
    return chosen


def _zone(
    ctx: Context[VolumeService],
    new: NewVolume,
    source: Source,
    group: Group | None,
    volume_type: StorageType,
) -> str | None:
    if not (zone := new.availability_zone or (group and group.zone)):
        return None
    require_zone(zone, ctx.service.pools.zones)
    allowed = {
        source.title: source.zones,
        "its group": [group.zone] if group and group.zone else (),
        f"the type {volume_type.name}": specs.zones(volume_type.extra_specs) or (),
    }
    for title, zones in allowed.items():
        if zones and zone not in zones:
            raise Invalid(f"'availability_zone' is {zone}, and {title} needs {' or '.join(zones)}.")
    return zone


def _partners(ctx: Context[VolumeService], named: VolumeIds) -> list[str]:
    return [ctx.owned(VOLUMES, each).id for each in ([named] if isinstance(named, str) else named)]
