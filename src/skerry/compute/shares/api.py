"""The routes of a server's /shares."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.shares.records import (
    NewShareAttachment,
    attach_share,
    detach_share,
    get_share_attachment,
)
from skerry.compute.shares.views import share_summary, share_view
from skerry.compute.tables import SERVERS, SHARE_ATTACHMENTS
from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes

routes = Routes("/v2.1")

_ALL, _ONE = f"{SERVER}/shares", SERVER + "/shares/{share_id}"


@routes.get(_ALL, since=mv.SHARE_ATTACHMENTS, allow=READER)
def index(call: ComputeCall, server_id: str) -> Json:
    server = call.owned(SERVERS, server_id)
    found = SHARE_ATTACHMENTS.all(call.tx, server_id=server.id)
    return {"shares": [share_summary(server, each) for each in found]}


@routes.post(_ALL, since=mv.SHARE_ATTACHMENTS, allow=MEMBER, envelope="share", status=201)
def attach(call: ComputeCall, server_id: str, body: NewShareAttachment) -> Json:
    return show(call, server_id, attach_share(call, server_id, body).share_id)


@routes.get(_ONE, since=mv.SHARE_ATTACHMENTS, allow=READER)
def show(call: ComputeCall, server_id: str, share_id: str) -> Json:
    server = call.owned(SERVERS, server_id)
    return {"share": share_view(call, server, get_share_attachment(call.tx, server, share_id))}


@routes.delete(_ONE, since=mv.SHARE_ATTACHMENTS, allow=MEMBER)
def detach(call: ComputeCall, server_id: str, share_id: str) -> None:
    detach_share(call, server_id, share_id)
