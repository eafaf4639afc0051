"""Volume types, and the requests that group types have in common with them."""

from msgspec import Struct, field

from skerry.core.errors import Invalid
from skerry.core.fields import Flag, Json, Name, Text, boolean, given
from skerry.http import filters
from skerry.http.routes import ADMIN, READER, Routes
from skerry.storage.api import types as shared
from skerry.storage.types import StorageType, TypeCatalog
from skerry.volume import microversions as mv
from skerry.volume import specs, types
from skerry.volume.api import common
from skerry.volume.api.common import VolumeCall
from skerry.volume.tables import VOLUME_TYPES, qos_of

routes = Routes("/v3")

TYPE = "/types/{type_id}"
_LISTING = common.listing(VOLUME_TYPES.table, ["name"])


class NewType(Struct):
    name: Name
    description: Text | None = None
    extra_specs: shared.GivenSpecs | None = None
    group_specs: shared.GivenSpecs | None = None
    is_public: Flag = True
    was_public: Flag = field(name="os-volume-type-access:is_public", default=True)


class TypeChanges(Struct):
    name: Name | None = None
    description: Text | None = None
    is_public: Flag | None = None


@routes.get("/types", allow=READER)
def index(call: VolumeCall) -> Json:
    asked = call.query.text("extra_specs") if call.at_least(mv.V3_52) else None
    wanted = filters.pairs(asked or "", "extra_specs")
    page = _LISTING.page(call, *shared.listed(call, VOLUME_TYPES))
    found = (each for each in page.rows if wanted.items() <= _visible_specs(call, each).items())
    return page.reply(call, "volume_types", [_view(call, each) for each in found])


@routes.post("/types", allow=ADMIN, envelope="volume_type")
def create(call: VolumeCall, body: NewType) -> Json:
    made = add_to(call, VOLUME_TYPES, body, body.extra_specs)
    return {"volume_type": _basics(call, made) | _access(made)}


@routes.get("/types/default", allow=READER)
def show_default(call: VolumeCall) -> Json:
    return {"volume_type": _view(call, types.default(call.tx, call.caller.project_id))}


@routes.get(TYPE, allow=READER)
def show(call: VolumeCall, type_id: str) -> Json:
    return {"volume_type": _view(call, VOLUME_TYPES.get(call.tx, call.caller, type_id))}


@routes.put(TYPE, allow=ADMIN, envelope="volume_type")
def update(call: VolumeCall, type_id: str, body: TypeChanges) -> Json:
    return {"volume_type": _basics(call, change_in(call, VOLUME_TYPES, type_id, body))}


@routes.delete(TYPE, allow=ADMIN, status=202)
def delete(call: VolumeCall, type_id: str) -> None:
    types.delete(call, type_id)


@routes.get(f"{TYPE}/extra_specs", allow=READER)
def index_specs(call: VolumeCall, type_id: str) -> Json:
    return {"extra_specs": _visible_specs(call, VOLUME_TYPES.get(call.tx, call.caller, type_id))}


@routes.get(f"{TYPE}/os-volume-type-access", allow=ADMIN)
def index_access(call: VolumeCall, type_id: str) -> Json:
    return {"volume_type_access": shared.access_list(call, VOLUME_TYPES, type_id, "volume_type_id")}


shared.add_spec_routes(routes, f"{TYPE}/extra_specs", "extra_specs", VOLUME_TYPES, {}, deleted=202)
shared.add_access_actions(routes, TYPE, VOLUME_TYPES, {})


def add_to(
    call: VolumeCall, catalog: TypeCatalog, new: NewType, its_specs: shared.GivenSpecs | None
) -> StorageType:
    public = boolean(new.is_public, "is_public") and boolean(new.was_public, "is_public")
    as_text = shared.as_text(its_specs or {})
    return catalog.create(call.tx, new.name, as_text, description=new.description, is_public=public)


def change_in(
    call: VolumeCall, catalog: TypeCatalog, type_id: str, body: TypeChanges
) -> StorageType:
    found = catalog.get(call.tx, call.caller, type_id)
    if not (changes := {key: value for key, value in given(body).items() if value is not None}):
        raise Invalid("Give a 'name', a 'description' or 'is_public' to change.")
    if "is_public" in changes:
        changes["is_public"] = boolean(changes["is_public"], "is_public")
    return catalog.update(call.tx, found, **changes)


def labels(found: StorageType) -> Json:
    names = ("id", "name", "description", "is_public")
    return {name: getattr(found, name) for name in names}


def _basics(call: VolumeCall, volume_type: StorageType) -> Json:
    return labels(volume_type) | {"extra_specs": _visible_specs(call, volume_type)}


def _access(volume_type: StorageType) -> Json:
    return {"os-volume-type-access:is_public": volume_type.is_public}


def _view(call: VolumeCall, volume_type: StorageType) -> Json:
    view = _basics(call, volume_type) | _access(volume_type)
    if call.caller.is_admin:
        view["qos_specs_id"] = (qos := qos_of(call.tx, volume_type.id)) and qos.id
    return view


def _visible_specs(call: VolumeCall, volume_type: StorageType) -> dict[str, str]:
    held = volume_type.extra_specs
    return {k: held[k] for k in held if call.caller.is_admin or k in specs.VISIBLE_TO_TENANTS}
