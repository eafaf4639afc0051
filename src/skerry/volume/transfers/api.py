"""The routes of transfers, each under its original path and under its later one."""

from collections.abc import Callable
from typing import Unpack

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER, Permission
from skerry.http.routes import Handler, Options, Routes
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall, cinder_listing, wants_detail
from skerry.volume.tables import TRANSFERS
from skerry.volume.transfers import views
from skerry.volume.transfers.accept import Accept, accept_transfer
from skerry.volume.transfers.create import NewTransfer, create_transfer
from skerry.volume.transfers.delete import delete_transfer

routes = Routes("/v3")

_LISTING = cinder_listing(TRANSFERS, ["name", "volume_id", "project_id"], order="created_at:asc")


def _both_paths(
    method: str, path: str, *, allow: Permission, **options: Unpack[Options]
) -> Callable[[Handler], Handler]:
    old = routes.add(method, f"/os-volume-transfer{path}", allow=allow, **options)
    options["since"] = mv.TRANSFER_SNAPSHOTS
    new = routes.add(method, f"/volume-transfers{path}", allow=allow, **options)
    return lambda handler: old(new(handler))


@_both_paths("GET", "", allow=READER)
@_both_paths("GET", "/detail", allow=READER)
def index(call: VolumeCall) -> Json:
    page = _LISTING.page(call, call.scope(TRANSFERS))
    if call.query.ignored():  # As in Cinder. Horizon sends its filters of volumes here too.
        call.query.whole()
        return {"transfers": []}
    view = views.detail if wants_detail(call) else views.summary
    return page.reply(call, "transfers", [view(call, each) for each in page.rows])


@_both_paths("POST", "", allow=MEMBER, status=202, envelope="transfer")
def create(call: VolumeCall, body: NewTransfer) -> Json:
    transfer, key = create_transfer(
        call, body, allow_encrypted=call.at_least(mv.TRANSFER_ENCRYPTED)
    )
    return {"transfer": views.detail(call, transfer) | {"auth_key": key}}


@_both_paths("GET", "/{transfer_id}", allow=READER)
def show(call: VolumeCall, transfer_id: str) -> Json:
    return {"transfer": views.detail(call, call.owned(TRANSFERS, transfer_id))}


@_both_paths("POST", "/{transfer_id}/accept", allow=MEMBER, status=202, envelope="accept")
def accept(call: VolumeCall, transfer_id: str, body: Accept) -> Json:
    return {"transfer": views.summary(call, accept_transfer(call, transfer_id, body.auth_key))}


@_both_paths("DELETE", "/{transfer_id}", allow=MEMBER, status=202)
def delete(call: VolumeCall, transfer_id: str) -> None:
    delete_transfer(call, transfer_id)
