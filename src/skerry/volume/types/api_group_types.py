"""The routes of group types and their group specs."""

from skerry.core.fields import Json
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Options, Routes
from skerry.storage.api import types as storage_types
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall, cinder_listing
from skerry.volume.tables import GROUP_TYPES
from skerry.volume.types import views
from skerry.volume.types.records import (
    NewType,
    TypeChanges,
    create_type,
    delete_group_type,
    update_type,
)

routes = Routes("/v3")

_PATH = "/group_types/{type_id}"
_LISTING = cinder_listing(GROUP_TYPES.table, ["name"])


@routes.get("/group_types", since=mv.GROUP_TYPES, allow=READER)
def index(call: VolumeCall) -> Json:
    page = _LISTING.page(call, *storage_types.listed(call, GROUP_TYPES))
    return page.reply(
        call,
        "group_types",
        [views.group_type(call, each) for each in page.rows],
        "group_type_links",
    )


@routes.post("/group_types", since=mv.GROUP_TYPES, allow=ADMIN, status=202, envelope="group_type")
def create(call: VolumeCall, body: NewType) -> Json:
    created = create_type(call, GROUP_TYPES, body, body.group_specs)
    return {"group_type": views.group_type(call, created)}


@routes.get("/group_types/default", since=mv.GROUP_TYPES, allow=READER)
def show_default(call: VolumeCall) -> Json:
    return {"group_type": views.group_type(call, GROUP_TYPES.default(call.tx))}


@routes.get(_PATH, since=mv.GROUP_TYPES, allow=READER)
def show(call: VolumeCall, type_id: str) -> Json:
    return {"group_type": views.group_type(call, GROUP_TYPES.get(call.tx, call.caller, type_id))}


@routes.put(_PATH, since=mv.GROUP_TYPES, allow=ADMIN, envelope="group_type")
def update(call: VolumeCall, type_id: str, body: TypeChanges) -> Json:
    return {"group_type": views.group_type(call, update_type(call, GROUP_TYPES, type_id, body))}


@routes.delete(_PATH, since=mv.GROUP_TYPES, allow=ADMIN, status=202)
def delete(call: VolumeCall, type_id: str) -> None:
    delete_group_type(call, type_id)


@routes.get(f"{_PATH}/group_specs", since=mv.GROUP_TYPES, allow=ADMIN)
def index_group_specs(call: VolumeCall, type_id: str) -> Json:
    return {"group_specs": GROUP_TYPES.get(call.tx, call.caller, type_id).extra_specs}


storage_types.add_spec_routes(
    routes,
    f"{_PATH}/group_specs",
    "group_specs",
    GROUP_TYPES,
    Options(since=mv.GROUP_TYPES),
    deleted=202,
    merged=202,
)
