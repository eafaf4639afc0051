"""Accepting a transfer, which moves the volume and its quota charges to the caller's project."""

from msgspec import Struct, structs

from skerry.core import counters, events
from skerry.core.context import Context
from skerry.storage import transfer_keys
from skerry.volume.quotas.enforce import require_quota, require_volume_quota
from skerry.volume.service import VolumeService
from skerry.volume.tables import REPLICAS, SNAPSHOTS, TRANSFERS, VOLUME_LIFECYCLE, VOLUMES, Transfer


class Accept(Struct):
    auth_key: str


def accept_transfer(ctx: Context[VolumeService], transfer_id: str, key: str) -> Transfer:
    tx, transfer = ctx.tx, TRANSFERS.get(ctx.tx, transfer_id)
    transfer_keys.require_key(key, transfer.key_hash)
    owner = {"project_id": ctx.caller.project_id, "user_id": ctx.caller.user_id}
    volume = VOLUMES.get(tx, transfer.volume_id)
    if volume.project_id != ctx.caller.project_id:
        require_volume_quota(ctx.service, tx, structs.replace(volume, **owner))
    events.emit(tx, "volume.transfer.accept.start", volume)
    volume = VOLUME_LIFECYCLE.move(
        tx, volume, "available", **owner, same_host=[], different_host=[]
    )
    for snapshot in () if transfer.no_snapshots else SNAPSHOTS.all(tx, volume_id=volume.id):
        before = SNAPSHOTS.charges(snapshot)
        after = SNAPSHOTS.charges(structs.replace(snapshot, **owner))
        require_quota(ctx.service, tx, counters.difference(before, after))
        SNAPSHOTS.update(tx, snapshot, **owner)
    for replica in REPLICAS.all(tx, volume_id=volume.id):
        REPLICAS.update(tx, replica, project_id=volume.project_id)
    events.emit(tx, "volume.transfer.accept.end", volume)
    TRANSFERS.delete(tx, transfer)
    return transfer
