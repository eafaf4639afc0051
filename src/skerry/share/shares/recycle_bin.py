"""The recycle bin: moving a share into it, restoring one, and deleting those whose time is up.

A share in the bin keeps its data, its exports and its quota. Only lists and changes pass it by.
"""

from datetime import timedelta

from skerry.core import events, messages
from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Forbidden
from skerry.share.service import ShareService
from skerry.share.shares.delete import delete_share_operation
from skerry.share.shares.lookup import get_changeable_share, get_own_share
from skerry.share.tables import SHARES

_DELETABLE = ("available", "error")
_RETRY = timedelta(hours=1)


def soft_delete_share(ctx: Context[ShareService], share_id: str) -> None:
    share = get_changeable_share(ctx, share_id)
    if share.status not in _DELETABLE:
        raise Forbidden(f"Share {share.id} is {share.status}, and must be available or error.")
    ctx.service.dependents.require_none(ctx.tx, share, Change.DELETE)
    purge_at = ctx.tx.now + timedelta(seconds=ctx.service.settings.recycle_bin_seconds)
    events.emit(ctx.tx, "share.soft_delete.end", SHARES.update(ctx.tx, share, purge_at=purge_at))


def restore_share(ctx: Context[ShareService], share_id: str) -> bool:
    """Take a share out of the recycle bin. Return false if it was not there."""
    if (share := get_own_share(ctx, share_id)).purge_at is None:
        return False
    if share.status in ("deleting", "error_deleting"):
        raise Forbidden(f"Share {share.id} is {share.status}, so its data may be gone.")
    events.emit(ctx.tx, "share.restore.end", SHARES.update(ctx.tx, share, purge_at=None))
    return True


def delete_expired_shares(service: ShareService) -> None:
    """Start deleting the shares whose time is up. One that stays is tried again in an hour."""
    with service.db.read() as tx:
        due = (SHARES.c.purge_at <= tx.now) & SHARES.c.status.in_([*_DELETABLE, "error_deleting"])
        if not SHARES.first(tx, due):
            return
    with service.db.write() as tx:
        for expired in SHARES.all(tx, due):
            share = SHARES.update(tx, expired, purge_at=tx.now + _RETRY)
            if dependent := service.dependents.first(tx, share, Change.DELETE):
                messages.create(tx, "share.delete", SHARES.noun, share, dependent.reason)
            else:
                service.engine.start(tx, delete_share_operation, share)
