"""Transfers as JSON."""

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.share.api_common import ShareCall
from skerry.share.tables import Transfer


def transfer_summary(call: ShareCall, transfer: Transfer) -> Json:
    resource = {"resource_type": "share", "resource_id": transfer.share_id}
    return call.summary("share-transfers", transfer) | resource


def transfer_view(call: ShareCall, transfer: Transfer) -> Json:
    return transfer_summary(call, transfer) | {
        "source_project_id": transfer.project_id,
        "destination_project_id": transfer.destination_project_id,
        "accepted": transfer.destination_project_id is not None,
        "created_at": to_microsecond(transfer.created_at),
        "expires_at": to_microsecond(transfer.expires_at),
    }
