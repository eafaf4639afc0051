"""The routes of /os-instance-actions, and Skerry's own list of a server's shutdowns."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import PAGING, SERVER, ComputeCall, changed_within
from skerry.compute.instance_actions.views import (
    action_detail_view,
    action_views,
    shutdown_view,
)
from skerry.compute.tables import (
    ACTIONS,
    ALL_SERVERS,
    SERVERS,
    SHUTDOWNS,
    Server,
)
from skerry.core.context import Context
from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.policy import READER
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

_ACTIONS = f"{SERVER}/os-instance-actions"
_LISTING = Listing(ACTIONS, [], marker="request_id", zero_is_none=True)
_PARAMETERS = KnownParameters(
    mv.ACTION_PAGES, [*PAGING, "changes-since"], {"changes-before": mv.CHANGES_BEFORE}
)


@routes.get(_ACTIONS, until=mv.ACTION_PAGES, allow=READER)
def index_all(call: ComputeCall, server_id: str) -> Json:
    found = ACTIONS.all(call.tx, server_id=_server(call, server_id).id)
    return {"instanceActions": action_views(call, found[::-1])}


@routes.get(_ACTIONS, since=mv.ACTION_PAGES, allow=READER, only=_PARAMETERS)
def index(call: ComputeCall, server_id: str) -> Json:
    own = ACTIONS.c.server_id == _server(call, server_id).id
    page = _LISTING.page(call, own, narrowed=changed_within(call, ACTIONS.c.updated_at))
    return page.reply(call, "instanceActions", action_views(call, page.rows), links="links")


@routes.get(_ACTIONS + "/{request_id}", allow=READER)
def show(call: ComputeCall, server_id: str, request_id: str) -> Json:
    server = _server(call, server_id)
    if (action := ACTIONS.first(call.tx, server_id=server.id, request_id=request_id)) is None:
        raise ACTIONS.not_found(request_id)
    return {"instanceAction": action_detail_view(call, action, SHUTDOWNS.find(call.tx, action.id))}


def index_shutdowns(ctx: Context[object], server_id: str) -> Json:
    """List a server's shutdowns. Nova has no such call, so this is served under /skerry/v1."""
    found = SHUTDOWNS.all(ctx.tx, server_id=ctx.owned(SERVERS, server_id).id)
    return {"shutdowns": [shutdown_view(each, ctx.tx.now) for each in found]}


def _server(call: ComputeCall, server_id: str) -> Server:
    table = ALL_SERVERS if call.at_least(mv.DELETED_SERVER_ACTIONS) else SERVERS
    return call.owned(table, server_id)
