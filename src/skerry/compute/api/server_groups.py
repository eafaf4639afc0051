from collections.abc import Sequence

from skerry.compute import server_groups
from skerry.compute.api.common import ComputeCall
from skerry.compute.tables import SERVER_GROUPS, SERVERS, ServerGroup
from skerry.core.fields import Json
from skerry.http.listing import Listing
from skerry.http.routes import MEMBER, READER, Routes

routes = Routes("/v2.1")

_GROUP = "/os-server-groups/{group_id}"
_LISTING = Listing(SERVER_GROUPS, [], order="created_at:asc")


@routes.get("/os-server-groups", allow=READER)
def index(call: ComputeCall) -> Json:
    scope = call.caller.scope(SERVER_GROUPS, all_projects=call.query.flag("all_projects"))
    return {"server_groups": _views(call, _LISTING.page(call, scope).rows)}


@routes.post("/os-server-groups", allow=MEMBER, envelope="server_group")
def create(call: ComputeCall, body: server_groups.NewGroup) -> Json:
    return {"server_group": _views(call, [server_groups.create(call, body)])[0]}


@routes.get(_GROUP, allow=READER)
def show(call: ComputeCall, group_id: str) -> Json:
    return {"server_group": _views(call, [call.owned(SERVER_GROUPS, group_id)])[0]}


@routes.delete(_GROUP, allow=MEMBER, status=204)
def delete(call: ComputeCall, group_id: str) -> None:
    server_groups.delete(call, group_id)


def _views(call: ComputeCall, groups: Sequence[ServerGroup]) -> list[Json]:
    members = SERVERS.grouped(call.tx, "group_id", (group.id for group in groups))
    return [
        {
            "id": group.id,
            "name": group.name,
            "policies": [group.policy],
            "members": [server.id for server in members[group.id]],
            "metadata": {},
        }
        for group in groups
    ]
