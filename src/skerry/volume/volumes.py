"""Changing a volume that exists."""

from msgspec import UNSET, UnsetType, structs

from skerry.core import events, messages
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid, SkerryError
from skerry.image import images
from skerry.storage.name_fields import NameChanges
from skerry.volume import operations, orders, placing, quotas, snapshots, sources
from skerry.volume.labels import Metadata, require_few
from skerry.volume.operations import image_cache
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    AT_REST,
    ATTACHMENTS,
    CACHED_IMAGE,
    LIFECYCLE,
    SNAPSHOT_LIFECYCLE,
    SNAPSHOTS,
    TRANSFERS,
    VOLUMES,
    Volume,
    changeable,
)


class VolumeChanges(NameChanges, kw_only=True):
    metadata: Metadata | UnsetType = UNSET


def update(ctx: Context[VolumeService], volume_id: str, **changes: object) -> Volume:
    """Change what is only a record: the labels, `bootable` or `image_metadata`."""
    events.emit(ctx.tx, "volume.update.end", volume := changeable(ctx, volume_id))
    return VOLUMES.update(ctx.tx, volume, **changes)


def set_metadata(ctx: Context[VolumeService], volume_id: str, wanted: Metadata) -> Metadata:
    return update(ctx, volume_id, metadata=require_few(wanted)).metadata


def set_image_metadata(
    ctx: Context[VolumeService], volume_id: str, wanted: dict[str, str]
) -> dict[str, str]:
    for key in wanted.keys() & {"min_disk", "min_ram"}:  # Servers are checked against these.
        if not (wanted[key].isascii() and wanted[key].isdigit() and len(wanted[key]) < 10):
            raise Invalid(f"'{key}' must be a whole number, not '{wanted[key]}'.")
    return update(ctx, volume_id, image_metadata=require_few(wanted)).image_metadata


def set_read_only(ctx: Context[VolumeService], volume_id: str, read_only: bool) -> None:
    if (volume := changeable(ctx, volume_id)).status != "available":
        raise Invalid(f"Volume {volume.id} is {volume.status}, and must be available.")
    update(ctx, volume_id, read_only=read_only)


def delete(
    ctx: Context[VolumeService], volume_id: str, *, cascade: bool = False, force: bool = False
) -> None:
    volume = ctx.owned(VOLUMES, volume_id)
    if volume.role != CACHED_IMAGE:
        changeable(ctx, volume_id)
    if force:
        ctx.caller.require_admin("delete a volume by force")
        _require_own_disk(volume)
        volume = _reset(ctx.tx, volume, "error")
    else:
        require_no_group(volume)
    if not all(map(ctx.caller.may_access, SNAPSHOTS.all(ctx.tx, volume_id=volume.id))):
        raise Invalid(f"Volume {volume.id} has snapshots that stayed with its former project.")
    begin_deleting(ctx.service, ctx.tx, volume, cascade=cascade)


def begin_deleting(
    service: VolumeService, tx: Transaction, volume: Volume, *, cascade: bool = False
) -> None:
    """Without `cascade`, a refusal comes before any change."""
    require_removable(service, tx, volume, "deleting", cascade=cascade)
    _require_own_disk(volume)
    for snapshot in SNAPSHOTS.all(tx, SNAPSHOTS.c.status != "deleting", volume_id=volume.id):
        snapshots.require_no_group(snapshot)
        snapshots.begin_deleting(service, tx, snapshot)
    service.engine.start(tx, operations.delete, volume)


def delete_or_say_why_not(service: VolumeService, tx: Transaction, volume: Volume) -> None:
    """Delete a volume that was to go with its server, unless it has found another use."""
    try:
        require_no_group(volume)
        begin_deleting(service, tx, volume)
    except SkerryError as error:
        text = f"The volume was not deleted with its server. {error}"
        messages.leave(tx, "volume.delete", VOLUMES.noun, volume, text)


def extend(ctx: Context[VolumeService], volume_id: str, size: int, *, attached: bool) -> None:
    """`attached` allows one that is in use."""
    service, tx, volume = ctx.service, ctx.tx, changeable(ctx, volume_id)
    if volume.status == "in-use" and not attached:
        raise Invalid(f"Volume {volume.id} is in-use, so extending it needs API version 3.42.")
    LIFECYCLE.require(volume, "extending")
    if size <= volume.size:
        raise Invalid(f"'new_size' must be more than the present size, {volume.size} GiB.")
    service.dependents.require_none(tx, volume, Change.RESIZE)
    quotas.admit_volume(service, tx, structs.replace(volume, wanted_size=size), volume)
    placing.require_room(service, tx, volume.pool, size - volume.size, thick=volume.thick)
    placing.require_room(service, tx, volume.replica_pool, size - volume.size)
    service.engine.start(tx, operations.extend, volume, wanted_size=size)


def revert(ctx: Context[VolumeService], volume_id: str, snapshot_id: str) -> None:
    tx, volume = ctx.tx, changeable(ctx, volume_id)
    own = filter(ctx.caller.may_access, SNAPSHOTS.all(tx, volume_id=volume.id))
    latest = next(reversed(list(own)), None)
    if latest is None or latest.id != snapshot_id:
        which = f"which is {latest.id}" if latest else "and this one has none"
        raise Invalid(f"A volume can be reverted only to its latest snapshot, {which}.")
    if latest.size != volume.size:
        raise Invalid(f"Volume {volume.id} has grown since snapshot {latest.id} was taken.")
    ctx.service.dependents.require_none(tx, volume, Change.REPLACE)
    ctx.service.engine.start(tx, operations.revert, volume)
    SNAPSHOT_LIFECYCLE.move(tx, latest, "restoring")


def reimage(ctx: Context[VolumeService], volume_id: str, image_id: str, *, reserved: bool) -> None:
    """`reserved` allows one that an outside consumer has claimed and not yet opened."""
    volume, image = changeable(ctx, volume_id), sources.of_image(ctx, image_id, "image_id")
    images.require_open_to(ctx, volume, image_id.rpartition("/")[2])
    for attachment in ATTACHMENTS.all(ctx.tx, volume_id=volume.id):
        if not (reserved and attachment.external and attachment.status == "reserved"):
            raise Invalid(f"Volume {volume.id} is in use, by attachment {attachment.id}.")
    if volume.pool is None:
        raise Invalid(f"Volume {volume.id} is in no pool. Delete it, and create another.")
    if volume.size < (image.size or 0):
        raise Invalid(f"The volume has {volume.size} GiB, and {image.title} needs {image.size}.")
    ctx.service.dependents.require_none(ctx.tx, volume, Change.REPLACE)
    changes = image.inherited | {"image_route": None}
    ctx.service.engine.start(ctx.tx, operations.reimage, volume, **changes)


def reset_status(ctx: Context[VolumeService], volume_id: str, status: str) -> None:
    volume = changeable(ctx, volume_id)
    if status.lower() in AT_REST and volume.pool is None:
        raise Invalid(f"Volume {volume.id} is in no pool, so it cannot be {status}.")
    if status.lower() in AT_REST and VOLUMES.first(ctx.tx, *image_cache.being_copied(volume.id)):
        raise Conflict(f"Volume {volume.id} is being copied for an image, which must get no write.")
    events.emit(ctx.tx, "volume.reset_status.end", _reset(ctx.tx, volume, status))


def require_no_group(volume: Volume) -> None:
    if volume.group_id:
        raise Invalid(f"Volume {volume.id} is in group {volume.group_id}. Take it out first.")


def require_removable(
    service: VolumeService, tx: Transaction, volume: Volume, status: str, *, cascade: bool
) -> None:
    LIFECYCLE.require(volume, status)
    orders.require_thawed(tx, volume.pool)
    own = (
        SNAPSHOTS.all(tx, SNAPSHOTS.c.status != "creating", volume_id=volume.id) if cascade else []
    )
    service.dependents.require_none(tx, volume, Change.DELETE, besides={each.id for each in own})


def _require_own_disk(volume: Volume) -> None:
    if volume.status == "error_managing" and volume.pool:
        raise Invalid(f"Volume {volume.id} may hold the disk that it was to manage. Unmanage it.")


def _reset(tx: Transaction, volume: Volume, status: str) -> Volume:
    """Other operations hold a second disk, an image or a snapshot, which only they can free."""
    if volume.operation_id and volume.status not in ("creating", "deleting"):
        raise Conflict(f"Volume {volume.id} is {volume.status}. That will finish or roll back.")
    TRANSFERS.delete_all(tx, volume_id=volume.id)
    return LIFECYCLE.reset(tx, volume, status)
