"""Handing a volume to whichever project shows the key."""

import hashlib
import hmac
import secrets

from msgspec import Struct, structs

from skerry.core import counters, events
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Invalid
from skerry.core.fields import Flag, Text, boolean
from skerry.volume import quotas, snapshots, volumes
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    ATTACHMENTS,
    LIFECYCLE,
    REPLICAS,
    SNAPSHOTS,
    TRANSFERS,
    VOLUMES,
    Transfer,
    changeable,
)


class NewTransfer(Struct):
    volume_id: str
    name: Text | None = None
    no_snapshots: Flag = False


def create(ctx: Context[VolumeService], new: NewTransfer) -> tuple[Transfer, str]:
    """Return the transfer and its key, of which only a hash is kept."""
    volume = changeable(ctx, new.volume_id)
    volumes.require_no_group(volume)
    for snapshot in SNAPSHOTS.all(ctx.tx, volume_id=volume.id):
        snapshots.require_no_group(snapshot)
    LIFECYCLE.move(ctx.tx, volume, "awaiting-transfer")
    for attachment in ATTACHMENTS.all(ctx.tx, volume_id=volume.id):  # Its status was reset.
        raise Invalid(f"Volume {volume.id} is in use, by attachment {attachment.id}.")
    # A copy that is still to be made would get what the next owner writes.
    ctx.service.dependents.require_none(ctx.tx, volume, Change.REPLACE)
    transfer = Transfer(
        project_id=volume.project_id,
        volume_id=volume.id,
        name=new.name,
        key_hash=_hash(key := secrets.token_hex(16)),
        no_snapshots=boolean(new.no_snapshots, "no_snapshots"),
    )
    events.emit(ctx.tx, "volume.transfer.create.end", volume)
    return TRANSFERS.insert(ctx.tx, transfer), key


def accept(ctx: Context[VolumeService], transfer_id: str, key: str) -> Transfer:
    tx, transfer = ctx.tx, TRANSFERS.get(ctx.tx, transfer_id)
    if not hmac.compare_digest(_hash(key), transfer.key_hash):
        raise Invalid("'auth_key' is not the key of this transfer.")
    owner = {"project_id": ctx.caller.project_id, "user_id": ctx.caller.user_id}
    volume = VOLUMES.get(tx, transfer.volume_id)
    if volume.project_id != ctx.caller.project_id:
        quotas.admit_volume(ctx.service, tx, structs.replace(volume, **owner))
    events.emit(tx, "volume.transfer.accept.start", volume)
    volume = LIFECYCLE.move(tx, volume, "available", **owner, same_host=[], different_host=[])
    for snapshot in () if transfer.no_snapshots else SNAPSHOTS.all(tx, volume_id=volume.id):
        charges = (
            SNAPSHOTS.charges(each) for each in (snapshot, structs.replace(snapshot, **owner))
        )
        quotas.admit(ctx.service, tx, counters.difference(*charges))
        SNAPSHOTS.update(tx, snapshot, **owner)
    for replica in REPLICAS.all(tx, volume_id=volume.id):
        REPLICAS.update(tx, replica, project_id=volume.project_id)
    events.emit(tx, "volume.transfer.accept.end", volume)
    TRANSFERS.delete(tx, transfer)
    return transfer


def delete(ctx: Context[VolumeService], transfer_id: str) -> None:
    TRANSFERS.delete(ctx.tx, transfer := ctx.owned(TRANSFERS, transfer_id))
    volume = LIFECYCLE.move(ctx.tx, VOLUMES.get(ctx.tx, transfer.volume_id), "available")
    events.emit(ctx.tx, "volume.transfer.delete.end", volume)


def _hash(key: str) -> str:
    """A key is random and long, so it needs neither salt nor a slow hash."""
    return hashlib.sha256(key.encode()).hexdigest()
