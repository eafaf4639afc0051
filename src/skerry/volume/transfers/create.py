"""Creating a transfer, which offers a volume to another project."""

from typing import Annotated

from msgspec import Struct

from skerry.core import events
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.fields import Flag, Text, boolean
from skerry.http.microversions import versioned
from skerry.storage import transfer_keys
from skerry.volume import microversions as mv
from skerry.volume.service import VolumeService
from skerry.volume.snapshots.lookup import require_no_group_snapshot
from skerry.volume.tables import (
    SNAPSHOTS,
    TRANSFERS,
    VOLUME_LIFECYCLE,
    Transfer,
    get_changeable_volume,
)
from skerry.volume.types.encryption import require_unencrypted
from skerry.volume.volumes.lookup import require_no_group, require_unattached


class NewTransfer(Struct):
    volume_id: str
    name: Text | None = None
    no_snapshots: Annotated[Flag, versioned(since=mv.TRANSFER_SNAPSHOTS)] = False


def create_transfer(
    ctx: Context[VolumeService], new: NewTransfer, *, allow_encrypted: bool
) -> tuple[Transfer, str]:
    """Return the transfer and its key, which cannot be read again later."""
    volume = get_changeable_volume(ctx, new.volume_id)
    require_no_group(volume)
    if not allow_encrypted:
        require_unencrypted(volume, f"a transfer of it needs API version {mv.TRANSFER_ENCRYPTED}")
    no_snapshots = boolean(new.no_snapshots, "no_snapshots")
    for snapshot in SNAPSHOTS.all(ctx.tx, volume_id=volume.id):
        require_no_group_snapshot(snapshot)
        if no_snapshots:
            require_unencrypted(volume, "'no_snapshots' cannot part it from its snapshots")
    VOLUME_LIFECYCLE.move(ctx.tx, volume, "awaiting-transfer")
    require_unattached(ctx.tx, volume)  # An attached volume may have been reset to `available`.
    # A copy that is still to be made would get what the next owner writes.
    ctx.service.dependents.require_none(ctx.tx, volume, Change.REPLACE)
    key = transfer_keys.new_key()
    transfer = Transfer(
        project_id=volume.project_id,
        volume_id=volume.id,
        name=new.name,
        key_hash=transfer_keys.hash_key(key),
        no_snapshots=no_snapshots,
    )
    events.emit(ctx.tx, "volume.transfer.create.end", volume)
    return TRANSFERS.insert(ctx.tx, transfer), key
