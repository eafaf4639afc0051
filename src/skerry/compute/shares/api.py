"""The routes of a server's /shares. They answer as Nova does where no host has virtiofs."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.tables import SERVERS
from skerry.core.errors import Forbidden, NotFound
from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes

routes = Routes("/v2.1")

_ALL, _ONE = f"{SERVER}/shares", SERVER + "/shares/{share_id}"


@routes.get(_ALL, since=mv.SHARE_ATTACHMENTS, allow=READER)
def index(call: ComputeCall, server_id: str) -> Json:
    call.owned(SERVERS, server_id)
    return {"shares": []}


@routes.post(_ALL, since=mv.SHARE_ATTACHMENTS, allow=MEMBER)
def attach(call: ComputeCall, server_id: str) -> None:
    call.owned(SERVERS, server_id)
    raise Forbidden("No host can attach a share through virtiofs. Mount it over NFS or SMB.")


@routes.get(_ONE, since=mv.SHARE_ATTACHMENTS, allow=READER)
@routes.delete(_ONE, since=mv.SHARE_ATTACHMENTS, allow=MEMBER)
def show_or_detach(call: ComputeCall, server_id: str, share_id: str) -> None:
    raise NotFound(
        f"Share {share_id} is not attached to server {call.owned(SERVERS, server_id).id}."
    )
