"""Creating a volume: blank, or from a snapshot, another volume, a replica, an image or a backup.

One transaction checks the request, charges the quota and chooses the pool. The operation then
makes the disk, and moves on to the next best pool if that fails.
"""

from msgspec import field, structs

from skerry.core.context import Context
from skerry.core.errors import Invalid, NoValidHost, Unavailable, UnsupportedMedia
from skerry.core.fields import Flag, Positive, boolean
from skerry.core.operations import StepFailed, operation, step, stored_as
from skerry.storage.types import StorageType
from skerry.volume.disks import DiskLocation, locate_data, locate_disk, locate_staging_disk
from skerry.volume.extra_specs import allowed_zones, is_multiattach, is_thick
from skerry.volume.jobs import VolumeJob
from skerry.volume.metadata import NameAndMetadata
from skerry.volume.quiesce import quiesce_volumes
from skerry.volume.quotas.enforce import require_volume_quota
from skerry.volume.replicas.create import ensure_replica
from skerry.volume.scheduler.choose_pool import (
    backend_supports_type,
    get_source_record,
    schedule_volume,
)
from skerry.volume.scheduler.hints import Hints, resolve_hint
from skerry.volume.scheduler.zones import require_zone_allowed
from skerry.volume.service import VolumeService
from skerry.volume.steps import release_pool_space
from skerry.volume.tables import (
    GROUPS,
    VOLUME_LIFECYCLE,
    VOLUME_TYPES,
    VOLUMES,
    Group,
    Volume,
    status_from_attachments,
)
from skerry.volume.types.default_types import get_default_type
from skerry.volume.types.encryption import key_for
from skerry.volume.volumes.copy_backup import move_in_backup, stage_backup
from skerry.volume.volumes.copy_image import copy_image_to_volume
from skerry.volume.volumes.image_cache import mark_recently_used
from skerry.volume.volumes.sources import (
    Source,
    backup_source,
    image_source,
    replica_source,
    resolve_size,
    snapshot_source,
    volume_source,
)
from skerry.volume.volumes.steps import delete_volume_disk


class NewVolume(NameAndMetadata, kw_only=True):
    size: Positive | None = None
    volume_type: str | None = None
    availability_zone: str | None = None
    snapshot_id: str | None = None
    source_volid: str | None = None
    source_replica: str | None = None
    image_ref: str | None = field(name="imageRef", default=None)
    image_id: str | None = None
    # Cinder documents these two from later versions, but acts on them at every version.
    backup_id: str | None = None
    group_id: str | None = None
    consistencygroup_id: str | None = None
    multiattach: Flag | None = None


def create_volume(
    ctx: Context[VolumeService], new: NewVolume, hints: Hints | None = None
) -> Volume:
    return start_creating_volume(ctx, build_volume(ctx, new, hints or Hints()))


def start_creating_volume(ctx: Context[VolumeService], volume: Volume) -> Volume:
    """Store a volume. If no pool fits, it is stored all the same, in `error` and with a message."""
    service, tx = ctx.service, ctx.tx
    require_volume_quota(service, tx, volume)
    try:
        volume = schedule_volume(service, tx, volume)
    except NoValidHost as error:
        return service.engine.refuse(tx, create_volume_operation, volume, str(error))
    return service.engine.create(tx, create_volume_operation, volume)


def build_volume(ctx: Context[VolumeService], new: NewVolume, hints: Hints) -> Volume:
    """Check a request, and return the row that it asks for, which is not yet stored."""
    for key, value in (new.metadata or {}).items() if ctx.service.blueprint_replies else ():
        if not value:
            raise Invalid(f"The value of '{key}' in 'metadata' must not be empty.")
    source = _resolve_source(ctx, new)
    group = _resolve_group(ctx, new)
    volume_type = _resolve_type(ctx, new, source, group)
    volume = build_blank_volume(ctx, volume_type, new, resolve_size(new.size, source))
    if boolean(new.multiattach or False, "multiattach") and not volume.multiattach:
        raise Invalid("'multiattach' needs a volume type with the extra spec multiattach.")
    if source.is_encrypted and not (volume.encryption_key or new.volume_type):
        raise Invalid(
            f"The {source.title} is encrypted, and the type {volume_type.name} is not. "
            "Create a volume from it with the 'volume_type' that you want."
        )
    zone = _resolve_zone(ctx, new, source, group, volume_type)
    return structs.replace(
        volume,
        zone=zone,
        asked_zone=zone,
        metadata=source.metadata | volume.metadata,
        group_id=group and group.id,
        same_host=resolve_hint(ctx, hints.same_host),
        different_host=resolve_hint(ctx, hints.different_host),
        **source.inherited,
    )


def build_blank_volume(
    ctx: Context[VolumeService], volume_type: StorageType, request: NameAndMetadata, size: int
) -> Volume:
    """Return a row that has no source and no zone."""
    name, description = request.name_and_description
    return Volume(
        project_id=ctx.caller.project_id,
        user_id=ctx.caller.user_id,
        status="creating",
        name=name,
        description=description,
        metadata=request.metadata or {},
        size=size,
        type_id=volume_type.id,
        zone=None,
        multiattach=is_multiattach(volume_type.extra_specs),
        thick=is_thick(volume_type.extra_specs),
        encryption_key=key_for(ctx.tx, volume_type),
    )


def _resolve_source(ctx: Context[VolumeService], new: NewVolume) -> Source:
    possible = {
        "snapshot_id": (new.snapshot_id, snapshot_source),
        "source_volid": (new.source_volid, volume_source),
        "source_replica": (new.source_replica, replica_source),
        "backup_id": (new.backup_id, backup_source),
        "imageRef": (new.image_ref or new.image_id, image_source),
    }
    named = {key: (value, find) for key, (value, find) in possible.items() if value}
    if len(named) > 1:
        raise Invalid(f"A volume has at most one source, not {' and '.join(map(repr, named))}.")
    return next((find(ctx, value) for value, find in named.values()), Source())


def _resolve_group(ctx: Context[VolumeService], new: NewVolume) -> Group | None:
    if new.group_id and new.consistencygroup_id not in (None, "", new.group_id):
        raise Invalid("'group_id' and 'consistencygroup_id' name different groups.")
    if not (group_id := new.group_id or new.consistencygroup_id):
        return None
    group = ctx.owned(GROUPS, group_id)
    if group.status != "available" or group.project_id != ctx.caller.project_id:
        raise Invalid(f"'group_id' must name an available group of this project, not {group.id}.")
    return group


def _resolve_type(
    ctx: Context[VolumeService], new: NewVolume, source: Source, group: Group | None
) -> StorageType:
    if new.volume_type:
        chosen = VOLUME_TYPES.get(ctx.tx, ctx.caller, new.volume_type)
    elif group:
        raise Invalid("A volume in a group needs a 'volume_type', which is one of the group's.")
    elif source.volume_type:
        chosen = VOLUME_TYPES.get(ctx.tx, ctx.caller, source.volume_type)
    else:
        chosen = get_default_type(ctx.tx, ctx.caller.project_id)
    if group and chosen.id not in group.type_ids:
        raise Invalid(f"'volume_type' {chosen.name} is not one of those of group {group.id}.")
    pool = None if chosen.id == source.volume_type else source.pinned_pool
    if pool and not backend_supports_type(ctx.service, ctx.tx, chosen, pool):
        raise Invalid(
            f"'volume_type' must be that of {source.title}, or one that it can be retyped to "
            f"where it is, and {chosen.name} is neither."
        )
    return chosen


def _resolve_zone(
    ctx: Context[VolumeService],
    new: NewVolume,
    source: Source,
    group: Group | None,
    volume_type: StorageType,
) -> str | None:
    if not (zone := new.availability_zone or (group and group.zone)):
        return None
    restrictions = {
        source.title: source.zones,
        "its group": [group.zone] if group and group.zone else (),
        f"the type {volume_type.name}": allowed_zones(volume_type.extra_specs) or (),
    }
    require_zone_allowed(ctx.service, zone, restrictions)
    return zone


@step
def provision(job: VolumeJob) -> str | None:
    """Make the disk from its source, and end the operation.

    If the source is at fault, so that no other pool would do better, return the reason instead.
    """
    with job.read() as (tx, volume):
        record = None if volume.image_id else get_source_record(tx, volume)
        source = record and locate_data(job.service, tx, record)
    location, copied = locate_disk(job.service, volume), None
    if volume.image_id:
        try:
            copied = copy_image_to_volume(job, location)
        except (Invalid, UnsupportedMedia) as error:
            return str(error)
    elif volume.backup_id:
        stage_backup(job)
        move_in_backup(job)
    elif source:
        _copy_source(job.service, source, volume)
    else:
        location.driver.create(location.disk, volume.size)
    location.driver.extend(location.disk, volume.size, thick=volume.thick)
    with job.write() as (tx, volume):
        changes = {"bootable": True, "image_route": copied.method} if copied else {}
        volume = VOLUME_LIFECYCLE.settle(tx, volume, status_from_attachments(tx, volume), **changes)
        ensure_replica(job.service, tx, volume)
        if copied and copied.image_volume_id:
            mark_recently_used(tx, copied.image_volume_id)
    return None


def _copy_source(service: VolumeService, source: DiskLocation, volume: Volume) -> None:
    """Another key takes time to apply, so a source's users are paused only for a plain copy."""
    location = target = locate_disk(service, volume)
    is_live = source.disk.kind == "volume"
    if is_live and source.disk.key != volume.encryption_key:
        target = locate_staging_disk(service, volume, source.disk.key)
    with quiesce_volumes(service, [source.disk.id] if is_live else []):
        target.copy_from(source)
    if target is not location:
        location.driver.move_in(location.disk, target.disk, volume.size, thick=volume.thick)


@step
@stored_as("place_again")
def reschedule(job: VolumeJob, failures: int) -> bool:
    """Move the volume's row to the next best pool, and return whether there is one to try."""
    with job.write() as (tx, volume):
        if volume.pool is None or len(volume.failed_pools) == failures:  # This step has run before.
            return volume.pool is not None
        failed = [*volume.failed_pools, volume.pool]
        volume = VOLUMES.update(
            tx, volume, failed_pools=failed, pool=None, replica_pool=None, image_route=None
        )
        # A backup is read on the node that runs the operation, so its volume cannot move on.
        if failures >= job.service.settings.max_attempts or volume.backup_id:
            return False
        try:
            moved = schedule_volume(job.service, tx, volume)
        except (NoValidHost, Unavailable):
            return False
        VOLUMES.update(
            tx, volume, pool=moved.pool, zone=moved.zone, replica_pool=moved.replica_pool
        )
        return True


def _undo(job: VolumeJob) -> None:
    delete_volume_disk(job)
    release_pool_space(job)


@operation("volume.create.v1", VOLUME_LIFECYCLE, during="creating", failed="error", undo=_undo)
def create_volume_operation(job: VolumeJob) -> None:
    failures = 0
    while True:
        try:
            refusal = provision(job)
            break
        except StepFailed:
            failures += 1
            delete_volume_disk(job)
            if not reschedule(job, failures):
                raise
    if refusal:
        raise StepFailed(refusal)
