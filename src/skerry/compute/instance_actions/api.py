"""The routes of /os-instance-actions, and Skerry's own list of a server's shutdowns."""

from skerry.compute.api_common import SERVER, ComputeCall
from skerry.compute.instance_actions.views import (
    action_detail_view,
    action_view,
    shutdown_view,
)
from skerry.compute.tables import (
    ACTIONS,
    SERVERS,
    SHUTDOWNS,
)
from skerry.core.context import Context
from skerry.core.fields import Json
from skerry.http.policy import READER
from skerry.http.routes import Routes

routes = Routes("/v2.1")


@routes.get(f"{SERVER}/os-instance-actions", allow=READER)
def index(call: ComputeCall, server_id: str) -> Json:
    server = call.owned(SERVERS, server_id)
    shutdowns = {each.id: each for each in SHUTDOWNS.all(call.tx, server_id=server.id)}
    found = reversed(ACTIONS.all(call.tx, server_id=server.id))
    return {"instanceActions": [action_view(call, each, shutdowns.get(each.id)) for each in found]}


@routes.get(SERVER + "/os-instance-actions/{request_id}", allow=READER)
def show(call: ComputeCall, server_id: str, request_id: str) -> Json:
    server = call.owned(SERVERS, server_id)
    if (action := ACTIONS.first(call.tx, server_id=server.id, request_id=request_id)) is None:
        raise ACTIONS.not_found(request_id)
    return {"instanceAction": action_detail_view(call, action, SHUTDOWNS.find(call.tx, action.id))}


def index_shutdowns(ctx: Context[object], server_id: str) -> Json:
    """List a server's shutdowns. Nova has no such call, so this is served under /skerry/v1."""
    found = SHUTDOWNS.all(ctx.tx, server_id=ctx.owned(SERVERS, server_id).id)
    return {"shutdowns": [shutdown_view(each, ctx.tx.now) for each in found]}
