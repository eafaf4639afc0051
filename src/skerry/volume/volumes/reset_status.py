"""Resetting a volume's status, attach status or migration status, as an administrator."""

from msgspec import Struct

from skerry.core import events
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid
from skerry.volume.attachments.legacy import force_detach_volume
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    TRANSFERS,
    USABLE_STATUSES,
    VOLUME_LIFECYCLE,
    Volume,
    get_changeable_volume,
)
from skerry.volume.volumes.image_volumes import find_unfinished_clone
from skerry.volume.volumes.update import update_volume


class Reset(Struct):
    status: str | None = None
    attach_status: str | None = None
    migration_status: str | None = None


def reset_volume_status(ctx: Context[VolumeService], volume_id: str, request: Reset) -> None:
    attach_status, migration_status = request.attach_status, request.migration_status
    if attach_status not in (None, "detached") or migration_status not in (None, "none"):
        raise Invalid("'attach_status' can be reset only to detached, 'migration_status' to none.")
    if not (request.status or attach_status or migration_status):
        raise Invalid("Give a 'status', an 'attach_status' or a 'migration_status'.")
    if attach_status:
        force_detach_volume(ctx, volume_id, None)
    if migration_status:
        _require_not_migrating(get_changeable_volume(ctx, volume_id))
        update_volume(ctx, volume_id, migration_status=None)
    if request.status:
        volume = get_changeable_volume(ctx, volume_id)
        if request.status.lower() in USABLE_STATUSES:
            _require_usable_disk(ctx.tx, volume, request.status)
        events.emit(ctx.tx, "volume.reset_status.end", force_status(ctx.tx, volume, request.status))


def force_status(tx: Transaction, volume: Volume, status: str) -> Volume:
    """Set any status, which cancels a pending transfer and a running create or delete.

    Other operations cannot be cancelled. They hold a second disk, an image or a snapshot, which
    only they can free.
    """
    if volume.operation_id and volume.status not in ("creating", "deleting"):
        raise Conflict(f"Volume {volume.id} is {volume.status}. That will finish or roll back.")
    TRANSFERS.delete_all(tx, volume_id=volume.id)
    return VOLUME_LIFECYCLE.reset(tx, volume, status)


def _require_not_migrating(volume: Volume) -> None:
    """A migration tells by this status which of the volume's two disks its guest is to have."""
    if volume.operation_id and volume.other_pool:
        raise Conflict(f"Volume {volume.id} is being migrated. That will finish or roll back.")


def _require_usable_disk(tx: Transaction, volume: Volume, status: str) -> None:
    if volume.pool is None:
        raise Invalid(f"Volume {volume.id} is in no pool, so it cannot be {status}.")
    if find_unfinished_clone(tx, volume.id):
        raise Conflict(f"Volume {volume.id} is being copied for an image, which must get no write.")
