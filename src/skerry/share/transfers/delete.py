"""Cancelling a transfer that has not been accepted: on request, or when it expires."""

from skerry.core import events
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.share.service import ShareService
from skerry.share.tables import SHARE_LIFECYCLE, SHARES, TRANSFERS, Transfer


def delete_transfer(ctx: Context[ShareService], transfer_id: str) -> None:
    if (transfer := ctx.owned(TRANSFERS, transfer_id)).destination_project_id:
        raise Conflict(f"Transfer {transfer.id} has already been accepted.")
    _cancel(ctx.tx, transfer)


def cancel_expired_transfers(service: ShareService) -> None:
    with service.db.read() as tx:
        expired = (TRANSFERS.c.expires_at <= tx.now) & TRANSFERS.c.destination_project_id.is_(None)
        if not TRANSFERS.first(tx, expired):
            return
    with service.db.write() as tx:
        for transfer in TRANSFERS.all(tx, expired):
            _cancel(tx, transfer)


def _cancel(tx: Transaction, transfer: Transfer) -> None:
    TRANSFERS.delete(tx, transfer)
    share = SHARES.get(tx, transfer.share_id)
    if share.status == "awaiting_transfer":  # It is in `error` if its node was removed.
        SHARE_LIFECYCLE.move(tx, share, "available")
    events.emit(tx, "share.transfer.delete.end", share)
