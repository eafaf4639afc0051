"""The routes of volume types, their extra specs, and the projects that may use them."""

from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.storage.api import types as storage_types
from skerry.volume import microversions as mv
from skerry.volume.api_common import TYPE_PATH, VolumeCall, cinder_listing
from skerry.volume.tables import VOLUME_TYPES
from skerry.volume.types import views
from skerry.volume.types.default_types import get_default_type
from skerry.volume.types.records import (
    NewType,
    TypeChanges,
    create_type,
    delete_volume_type,
    update_type,
)

routes = Routes("/v3")

_LISTING = cinder_listing(VOLUME_TYPES.table, ["name"])


@routes.get("/types", allow=READER)
def index(call: VolumeCall) -> Json:
    text = call.query.text("extra_specs", since=mv.EXTRA_SPECS_FILTER, ignored=True)
    required = filters.pairs(text or "", "extra_specs").items()
    page = _LISTING.page(call, *storage_types.listed(call, VOLUME_TYPES))
    found = (each for each in page.rows if required <= views.extra_specs(call, each).items())
    return page.reply(
        call, "volume_types", [views.volume_type(call, each) for each in found], "volume_type_links"
    )


@routes.post("/types", allow=ADMIN, envelope="volume_type")
def create(call: VolumeCall, body: NewType) -> Json:
    created = create_type(call, VOLUME_TYPES, body, body.extra_specs)
    return {"volume_type": views.created_volume_type(call, created)}


@routes.get("/types/default", allow=READER)
def show_default(call: VolumeCall) -> Json:
    default = get_default_type(call.tx, call.caller.project_id)
    return {"volume_type": views.volume_type(call, default)}


@routes.get(TYPE_PATH, allow=READER)
def show(call: VolumeCall, type_id: str) -> Json:
    return {"volume_type": views.volume_type(call, VOLUME_TYPES.get(call.tx, call.caller, type_id))}


@routes.put(TYPE_PATH, allow=ADMIN, envelope="volume_type")
def update(call: VolumeCall, type_id: str, body: TypeChanges) -> Json:
    updated = update_type(call, VOLUME_TYPES, type_id, body)
    return {"volume_type": views.updated_volume_type(call, updated)}


@routes.delete(TYPE_PATH, allow=ADMIN, status=202)
def delete(call: VolumeCall, type_id: str) -> None:
    delete_volume_type(call, type_id)


@routes.get(f"{TYPE_PATH}/extra_specs", allow=READER)
def index_extra_specs(call: VolumeCall, type_id: str) -> Json:
    return {"extra_specs": views.extra_specs(call, VOLUME_TYPES.get(call.tx, call.caller, type_id))}


@routes.get(f"{TYPE_PATH}/os-volume-type-access", allow=ADMIN)
def index_access(call: VolumeCall, type_id: str) -> Json:
    projects = storage_types.access_list(call, VOLUME_TYPES, type_id, "volume_type_id")
    return {"volume_type_access": projects}


storage_types.add_spec_routes(
    routes, f"{TYPE_PATH}/extra_specs", "extra_specs", VOLUME_TYPES, {}, deleted=202
)
storage_types.add_access_actions(routes, TYPE_PATH, VOLUME_TYPES, {})
