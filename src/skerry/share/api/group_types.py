from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.routes import ADMIN, READER, Routes
from skerry.share import group_types
from skerry.share import microversions as mv
from skerry.share.api.common import ShareCall, require_version
from skerry.share.tables import GROUP_TYPES
from skerry.storage.api import types
from skerry.storage.types import StorageType

routes = Routes("/v2")
_TYPE = "/share-group-types/{type_id}"
_SINCE = mv.V2_31


@routes.get("/share-group-types", since=_SINCE, allow=READER)
@routes.get("/share-group-types/detail", since=_SINCE, allow=READER)
def index(call: ShareCall) -> Json:
    wanted = types.listed(call, GROUP_TYPES)
    if text := call.query.text("group_specs"):
        require_version(call, mv.V2_66, group_specs=text)
        call.caller.require_admin("filter by group specs")
        wanted.append(filters.has_pairs(GROUP_TYPES.table.c.extra_specs)(text))
    found = GROUP_TYPES.table.all(call.tx, *wanted)
    return {"share_group_types": [_view(call, each) for each in found]}


@routes.post("/share-group-types", since=_SINCE, allow=ADMIN, envelope="share_group_type")
def create(call: ShareCall, body: group_types.NewGroupType) -> Json:
    return {"share_group_type": _view(call, group_types.create(call, body))}


@routes.get("/share-group-types/default", since=_SINCE, allow=READER)
def show_default(call: ShareCall) -> Json:
    return {"share_group_type": _view(call, GROUP_TYPES.default(call.tx))}


@routes.get(_TYPE, since=_SINCE, allow=READER)
def show(call: ShareCall, type_id: str) -> Json:
    return {"share_group_type": _view(call, GROUP_TYPES.get(call.tx, call.caller, type_id))}


@routes.delete(_TYPE, since=_SINCE, allow=ADMIN, status=204)
def delete(call: ShareCall, type_id: str) -> None:
    group_types.delete(call, type_id)


@routes.get(f"{_TYPE}/group-specs", since=_SINCE, allow=ADMIN)
def index_specs(call: ShareCall, type_id: str) -> Json:
    return {"group_specs": GROUP_TYPES.get(call.tx, call.caller, type_id).extra_specs}


@routes.get(f"{_TYPE}/access", since=_SINCE, allow=ADMIN)
def index_access(call: ShareCall, type_id: str) -> Json:
    found = types.access_list(call, GROUP_TYPES, type_id, "share_group_type_id")
    return {"share_group_type_access": found}


types.add_spec_routes(
    routes, f"{_TYPE}/group-specs", "group_specs", GROUP_TYPES, {"since": _SINCE}, 204
)
types.add_access_actions(routes, _TYPE, GROUP_TYPES, {"since": _SINCE})


def _view(call: ShareCall, group_type: StorageType) -> Json:
    return {
        "id": group_type.id,
        "name": group_type.name,
        "is_public": group_type.is_public,
        "share_types": group_types.share_type_ids(call.tx, group_type),
        "group_specs": call.for_admin(group_type.extra_specs),
        **call.versioned(since=mv.V2_46, is_default=group_type.is_default),
    }
