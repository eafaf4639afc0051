"""The routes of server groups: /os-server-groups."""

from skerry.compute.api_common import ComputeCall
from skerry.compute.server_groups.records import NewGroup, create_server_group, delete_server_group
from skerry.compute.server_groups.views import server_group_views
from skerry.compute.tables import SERVER_GROUPS
from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes

routes = Routes("/v2.1")

_GROUP = "/os-server-groups/{group_id}"
_LISTING = Listing(SERVER_GROUPS, [], order="created_at:asc")


@routes.get("/os-server-groups", allow=READER)
def index(call: ComputeCall) -> Json:
    scope = call.caller.scope(SERVER_GROUPS, all_projects=call.query.flag("all_projects"))
    return {"server_groups": server_group_views(call, _LISTING.page(call, scope).rows)}


@routes.post("/os-server-groups", allow=MEMBER, envelope="server_group")
def create(call: ComputeCall, body: NewGroup) -> Json:
    return {"server_group": server_group_views(call, [create_server_group(call, body)])[0]}


@routes.get(_GROUP, allow=READER)
def show(call: ComputeCall, group_id: str) -> Json:
    return {"server_group": server_group_views(call, [call.owned(SERVER_GROUPS, group_id)])[0]}


@routes.delete(_GROUP, allow=MEMBER, status=204)
def delete(call: ComputeCall, group_id: str) -> None:
    delete_server_group(call, group_id)
