"""Creating a transfer, which offers a share to whoever is given its key."""

from datetime import timedelta

from msgspec import Struct

from skerry.core import events
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid, as_invalid, translate_error
from skerry.core.fields import Text
from skerry.share.service import ShareService
from skerry.share.shares.lookup import get_changeable_share, require_idle
from skerry.share.tables import SHARE_LIFECYCLE, TRANSFERS, Share, Transfer
from skerry.storage import transfer_keys


class NewTransfer(Struct):
    share_id: str
    name: Text | None = None


def create_transfer(ctx: Context[ShareService], new: NewTransfer) -> tuple[Transfer, str]:
    """Return the transfer and its key, which cannot be read again later."""
    with as_invalid(), translate_error(Conflict, Invalid):
        require_idle(ctx, share := get_changeable_share(ctx, new.share_id))
    require_transferable(ctx, share)
    key = transfer_keys.new_key()
    transfer = Transfer(
        project_id=share.project_id,
        user_id=share.user_id,
        share_id=share.id,
        name=new.name,
        key_hash=transfer_keys.hash_key(key),
        expires_at=ctx.tx.now + timedelta(seconds=ctx.service.settings.transfer_seconds),
    )
    share = SHARE_LIFECYCLE.move(ctx.tx, share, "awaiting_transfer")
    events.emit(ctx.tx, "share.transfer.create.end", share)
    return TRANSFERS.insert(ctx.tx, transfer), key


def require_transferable(ctx: Context[ShareService], share: Share) -> None:
    refused = f"Share {share.id} cannot be transferred, because"
    if share.pool is None:
        raise Invalid(f"{refused} it is on no back end.")
    if share.share_network_id:
        raise Invalid(f"{refused} it is on a share network.")
    if share.group_id:
        raise Invalid(f"{refused} it is in a share group.")
    if share.project_id in (share.mount_point_name or ""):
        raise Invalid(f"{refused} its mount point name has its project's id.")
    backend = ctx.service.backend(share.pool)
    if share.share_server_id and not backend.can_send_to(backend):
        raise Invalid(f"{refused} its driver cannot move it to another project's server.")
    if dependent := ctx.service.dependents.first(ctx.tx, share, Change.TRANSFER):
        raise Invalid(dependent.reason)
