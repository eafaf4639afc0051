from skerry.core.fields import Json
from skerry.http.routes import ADMIN, READER, Options, Routes
from skerry.storage.api import types as shared
from skerry.storage.types import StorageType
from skerry.volume import groups
from skerry.volume import microversions as mv
from skerry.volume.api import common
from skerry.volume.api.common import VolumeCall
from skerry.volume.api.types import NewType, TypeChanges, add_to, change_in, labels
from skerry.volume.tables import GROUP_TYPES

routes = Routes("/v3")

_TYPE = "/group_types/{type_id}"
_SINCE = Options(since=mv.V3_11)
_LISTING = common.listing(GROUP_TYPES.table, ["name"])


@routes.get("/group_types", allow=READER, **_SINCE)
def index(call: VolumeCall) -> Json:
    page = _LISTING.page(call, *shared.listed(call, GROUP_TYPES))
    return page.reply(call, "group_types", [_view(call, each) for each in page.rows])


@routes.post("/group_types", since=mv.V3_11, allow=ADMIN, status=202, envelope="group_type")
def create(call: VolumeCall, body: NewType) -> Json:
    return {"group_type": _view(call, add_to(call, GROUP_TYPES, body, body.group_specs))}


@routes.get("/group_types/default", allow=READER, **_SINCE)
def show_default(call: VolumeCall) -> Json:
    return {"group_type": _view(call, GROUP_TYPES.default(call.tx))}


@routes.get(_TYPE, allow=READER, **_SINCE)
def show(call: VolumeCall, type_id: str) -> Json:
    return {"group_type": _view(call, GROUP_TYPES.get(call.tx, call.caller, type_id))}


@routes.put(_TYPE, since=mv.V3_11, allow=ADMIN, envelope="group_type")
def update(call: VolumeCall, type_id: str, body: TypeChanges) -> Json:
    return {"group_type": _view(call, change_in(call, GROUP_TYPES, type_id, body))}


@routes.delete(_TYPE, since=mv.V3_11, allow=ADMIN, status=202)
def delete(call: VolumeCall, type_id: str) -> None:
    groups.delete_type(call, type_id)


@routes.get(f"{_TYPE}/group_specs", allow=ADMIN, **_SINCE)
def index_specs(call: VolumeCall, type_id: str) -> Json:
    return {"group_specs": GROUP_TYPES.get(call.tx, call.caller, type_id).extra_specs}


shared.add_spec_routes(
    routes, f"{_TYPE}/group_specs", "group_specs", GROUP_TYPES, _SINCE, 202, merged=202
)


def _view(call: VolumeCall, group_type: StorageType) -> Json:
    return labels(group_type) | call.for_admin({"group_specs": group_type.extra_specs})
