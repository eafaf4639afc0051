"""Deleting a transfer, which makes the volume available to its owner again."""

from skerry.core import events
from skerry.core.context import Context
from skerry.volume.service import VolumeService
from skerry.volume.tables import TRANSFERS, VOLUME_LIFECYCLE, VOLUMES


def delete_transfer(ctx: Context[VolumeService], transfer_id: str) -> None:
    TRANSFERS.delete(ctx.tx, transfer := ctx.owned(TRANSFERS, transfer_id))
    volume = VOLUME_LIFECYCLE.move(ctx.tx, VOLUMES.get(ctx.tx, transfer.volume_id), "available")
    events.emit(ctx.tx, "volume.transfer.delete.end", volume)
