"""Changing the project that has a share, for a transfer or to take one back."""

from skerry.core.database import Transaction
from skerry.share.tables import SHARES, SNAPSHOTS, TRANSFERS, Share


def set_owner(tx: Transaction, share: Share, project_id: str, user_id: str) -> Share:
    """Give a share and its snapshots to a project. Their quota charges follow."""
    for snapshot in SNAPSHOTS.all(tx, share_id=share.id):
        SNAPSHOTS.update(tx, snapshot, project_id=project_id, user_id=user_id)
    return SHARES.update(tx, share, project_id=project_id, user_id=user_id)


def cancel_transfer(tx: Transaction, share: Share) -> Share:
    """Delete any transfer of a share. One that was accepted but has not moved it is taken back."""
    if (transfer := TRANSFERS.first(tx, share_id=share.id)) is None:
        return share
    TRANSFERS.delete(tx, transfer)
    if transfer.destination_project_id is None:
        return share
    return set_owner(tx, share, transfer.project_id, transfer.user_id)
