"""The routes of transfers."""

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.listing import Listing
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.tables import TRANSFERS
from skerry.share.transfers.accept import Acceptance, accept_transfer
from skerry.share.transfers.create import NewTransfer, create_transfer
from skerry.share.transfers.delete import delete_transfer
from skerry.share.transfers.views import transfer_summary, transfer_view

routes = Routes("/v2")

_TRANSFER = "/share-transfers/{transfer_id}"
_LISTING = Listing(
    TRANSFERS,
    ["name", "destination_project_id", "expires_at"],
    aliases={"display_name": "name", "resource_id": "share_id", "source_project_id": "project_id"},
    filters={
        "name~": filters.contains(TRANSFERS.c.name),
        "resource_type": lambda text: sa.literal(text == "share"),
    },
)


@routes.get("/share-transfers", since=mv.TRANSFERS, allow=READER)
def index(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(TRANSFERS))
    return page.reply(call, "transfers", [transfer_summary(call, each) for each in page.rows])


@routes.get("/share-transfers/detail", since=mv.TRANSFERS, allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(TRANSFERS))
    return page.reply(call, "transfers", [transfer_view(call, each) for each in page.rows])


@routes.post("/share-transfers", since=mv.TRANSFERS, allow=MEMBER, status=202, envelope="transfer")
def create(call: ShareCall, body: NewTransfer) -> Json:
    transfer, key = create_transfer(call, body)
    return {"transfer": transfer_view(call, transfer) | {"auth_key": key}}


@routes.get(_TRANSFER, since=mv.TRANSFERS, allow=READER)
def show(call: ShareCall, transfer_id: str) -> Json:
    return {"transfer": transfer_view(call, call.owned(TRANSFERS, transfer_id))}


@routes.delete(_TRANSFER, since=mv.TRANSFERS, allow=MEMBER)
def delete(call: ShareCall, transfer_id: str) -> None:
    delete_transfer(call, transfer_id)


@routes.post(f"{_TRANSFER}/accept", since=mv.TRANSFERS, allow=MEMBER, status=202, envelope="accept")
def accept(call: ShareCall, transfer_id: str, body: Acceptance) -> None:
    accept_transfer(call, transfer_id, body)
