"""The routes of server groups: /os-server-groups."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body, ComputeCall
from skerry.compute.server_groups.records import (
    NewGroup,
    Policy,
    create_server_group,
    delete_server_group,
)
from skerry.compute.server_groups.views import server_group_views
from skerry.compute.tables import SERVER_GROUPS
from skerry.core.errors import Invalid
from skerry.core.fields import Json, Name
from skerry.http.listing import Listing
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

_GROUP = "/os-server-groups/{group_id}"
_LISTING = Listing(SERVER_GROUPS, [], order="created_at:asc")
_PARAMETERS = KnownParameters(mv.STRICT_REQUESTS, ["all_projects", "limit", "offset"])


class GroupWithPolicies(Body):
    name: Name
    policies: tuple[Policy]


@routes.get("/os-server-groups", allow=READER, only=_PARAMETERS)
def index(call: ComputeCall) -> Json:
    if all_projects := call.query.flag("all_projects"):
        call.caller.require_admin("list the server groups of all projects")
    scope = call.caller.scope(SERVER_GROUPS, all_projects=all_projects)
    return {"server_groups": server_group_views(call, _LISTING.page(call, scope).rows)}


@routes.post(
    "/os-server-groups", until=mv.SERVER_GROUP_RULES, allow=MEMBER, envelope="server_group"
)
def create_with_policies(call: ComputeCall, body: GroupWithPolicies) -> Json:
    (policy,) = body.policies
    if policy.startswith("soft-") and not call.at_least(mv.SOFT_AFFINITY):
        raise Invalid(f"The policy {policy} needs API version {mv.SOFT_AFFINITY}.")
    return create(call, NewGroup(body.name, policy))


@routes.post(
    "/os-server-groups", since=mv.SERVER_GROUP_RULES, allow=MEMBER, envelope="server_group"
)
def create(call: ComputeCall, body: NewGroup) -> Json:
    return {"server_group": server_group_views(call, [create_server_group(call, body)])[0]}


@routes.get(_GROUP, allow=READER)
def show(call: ComputeCall, group_id: str) -> Json:
    return {"server_group": server_group_views(call, [call.owned(SERVER_GROUPS, group_id)])[0]}


@routes.delete(_GROUP, allow=MEMBER, status=204)
def delete(call: ComputeCall, group_id: str) -> None:
    delete_server_group(call, group_id)
