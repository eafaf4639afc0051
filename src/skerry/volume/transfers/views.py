"""A transfer as JSON."""

from skerry.core.fields import Json
from skerry.http.times import to_microsecond
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall
from skerry.volume.tables import Transfer


def summary(call: VolumeCall, transfer: Transfer) -> Json:
    return call.summary("os-volume-transfer", transfer) | {"volume_id": transfer.volume_id}


def detail(call: VolumeCall, transfer: Transfer) -> Json:
    return {
        **summary(call, transfer),
        "created_at": to_microsecond(transfer.created_at),
        **call.versioned(since=mv.TRANSFER_SNAPSHOTS, no_snapshots=transfer.no_snapshots),
        **call.versioned(
            since=mv.TRANSFER_PROJECTS,
            accepted=False,  # Accepting a transfer deletes it.
            source_project_id=transfer.project_id,
            destination_project_id=None,
        ),
    }
