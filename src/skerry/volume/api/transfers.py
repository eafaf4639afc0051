from collections.abc import Callable
from typing import Unpack

from msgspec import Struct

from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Handler, Options, Permission, Routes
from skerry.http.times import to_microsecond
from skerry.volume import microversions as mv
from skerry.volume import transfers
from skerry.volume.api import common
from skerry.volume.api.common import VolumeCall
from skerry.volume.tables import TRANSFERS, Transfer

routes = Routes("/v3")

_LISTING = common.listing(TRANSFERS, ["name", "volume_id"], order="created_at:asc")


class Accept(Struct):
    auth_key: str


def _both(
    method: str, path: str, *, allow: Permission, **options: Unpack[Options]
) -> Callable[[Handler], Handler]:
    """Version 3.55 added a second name for every path."""
    old = routes.add(method, f"/os-volume-transfer{path}", allow=allow, **options)
    options["since"] = mv.V3_55
    new = routes.add(method, f"/volume-transfers{path}", allow=allow, **options)
    return lambda handler: old(new(handler))


@_both("GET", "", allow=READER)
@_both("GET", "/detail", allow=READER)
def index(call: VolumeCall) -> Json:
    page = _LISTING.page(call, call.scope(TRANSFERS))
    view = _view if common.in_detail(call) else _summary
    return page.reply(call, "transfers", [view(call, each) for each in page.rows])


@_both("POST", "", allow=MEMBER, status=202, envelope="transfer")
def create(call: VolumeCall, body: transfers.NewTransfer) -> Json:
    transfer, key = transfers.create(call, body)
    return {"transfer": _view(call, transfer) | {"auth_key": key}}


@_both("GET", "/{transfer_id}", allow=READER)
def show(call: VolumeCall, transfer_id: str) -> Json:
    return {"transfer": _view(call, call.owned(TRANSFERS, transfer_id))}


@_both("POST", "/{transfer_id}/accept", allow=MEMBER, status=202, envelope="accept")
def accept(call: VolumeCall, transfer_id: str, body: Accept) -> Json:
    return {"transfer": _summary(call, transfers.accept(call, transfer_id, body.auth_key))}


@_both("DELETE", "/{transfer_id}", allow=MEMBER, status=202)
def delete(call: VolumeCall, transfer_id: str) -> None:
    transfers.delete(call, transfer_id)


def _summary(call: VolumeCall, transfer: Transfer) -> Json:
    return call.summary("os-volume-transfer", transfer) | {"volume_id": transfer.volume_id}


def _view(call: VolumeCall, transfer: Transfer) -> Json:
    parties: Json = {"source_project_id": transfer.project_id, "destination_project_id": None}
    return {
        **_summary(call, transfer),
        "created_at": to_microsecond(transfer.created_at),
        **call.versioned(since=mv.V3_55, no_snapshots=transfer.no_snapshots),
        **call.versioned(since=mv.V3_57, accepted=False, **parties),  # An accepted one is gone.
    }
