"""The routes of group types, their specs and the projects that may use them."""

from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.group_types.records import NewGroupType, create_group_type, delete_group_type
from skerry.share.group_types.views import group_type_view, group_type_views
from skerry.share.tables import GROUP_TYPES
from skerry.storage.api import types

routes = Routes("/v2")

_TYPE = "/share-group-types/{type_id}"


@routes.get("/share-group-types", since=mv.SHARE_GROUPS, allow=READER)
@routes.get("/share-group-types/detail", since=mv.SHARE_GROUPS, allow=READER)
def index(call: ShareCall) -> Json:
    wanted = types.listed(call, GROUP_TYPES)
    if text := call.query.text("group_specs", since=mv.GROUP_TYPES_BY_SPECS):
        call.caller.require_admin("filter by group specs")
        wanted.append(filters.has_pairs(GROUP_TYPES.table.c.extra_specs)(text))
    found = GROUP_TYPES.table.all(call.tx, *wanted)
    return {"share_group_types": group_type_views(call, found)}


@routes.post("/share-group-types", since=mv.SHARE_GROUPS, allow=ADMIN, envelope="share_group_type")
def create(call: ShareCall, body: NewGroupType) -> Json:
    return {"share_group_type": group_type_view(call, create_group_type(call, body))}


@routes.get("/share-group-types/default", since=mv.SHARE_GROUPS, allow=READER)
def show_default(call: ShareCall) -> Json:
    return {"share_group_type": group_type_view(call, GROUP_TYPES.default(call.tx))}


@routes.get(_TYPE, since=mv.SHARE_GROUPS, allow=READER)
def show(call: ShareCall, type_id: str) -> Json:
    return {
        "share_group_type": group_type_view(call, GROUP_TYPES.get(call.tx, call.caller, type_id))
    }


@routes.delete(_TYPE, since=mv.SHARE_GROUPS, allow=ADMIN, status=204)
def delete(call: ShareCall, type_id: str) -> None:
    delete_group_type(call, type_id)


@routes.get(f"{_TYPE}/group-specs", since=mv.SHARE_GROUPS, allow=ADMIN)
def index_specs(call: ShareCall, type_id: str) -> Json:
    return {"group_specs": GROUP_TYPES.get(call.tx, call.caller, type_id).extra_specs}


@routes.get(f"{_TYPE}/access", since=mv.SHARE_GROUPS, allow=ADMIN)
def index_access(call: ShareCall, type_id: str) -> Json:
    found = types.access_list(call, GROUP_TYPES, type_id, "share_group_type_id")
    return {"share_group_type_access": found}


types.add_spec_routes(
    routes, f"{_TYPE}/group-specs", "group_specs", GROUP_TYPES, {"since": mv.SHARE_GROUPS}, 204
)
types.add_access_actions(routes, _TYPE, GROUP_TYPES, {"since": mv.SHARE_GROUPS})
