"""Volume types, group types and projects' default types."""

from msgspec import Struct, field

from skerry.core.errors import Invalid
from skerry.core.fields import Flag, Json, Name, Text, boolean, given
from skerry.http import filters
from skerry.http.routes import ADMIN, READER, Options, Routes
from skerry.storage.api import types as shared
from skerry.storage.types import StorageType, TypeCatalog
from skerry.volume import groups, specs, types
from skerry.volume.api import common
from skerry.volume.api.common import VolumeCall
from skerry.volume.tables import DEFAULT_TYPES, GROUP_TYPES, VOLUME_TYPES, DefaultType, qos_of

routes = Routes("/v3")

TYPE, _GROUP_TYPE = "/types/{type_id}", "/group_types/{type_id}"
_DEFAULT = "/default-types/{project_id}"
_GROUPS = Options(since="3.11")
_LISTING = common.listing(VOLUME_TYPES.table, "name")
_GROUP_LISTING = common.listing(GROUP_TYPES.table, "name")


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


class NewDefault(Struct):
    volume_type: str


@routes.get("/types", allow=READER)
def index(call: VolumeCall) -> Json:
    asked = call.query.text("extra_specs") if call.at_least("3.52") else None
    wanted = filters.pairs(asked or "", "extra_specs")
    page = _LISTING.page(call, *shared.listed(call, VOLUME_TYPES))
    found = (each for each in page.rows if wanted.items() <= _visible_specs(call, each).items())
    return page.reply(call, "volume_types", [_view(call, each) for each in found])


@routes.post("/types", allow=ADMIN, envelope="volume_type")
def create(call: VolumeCall, body: NewType) -> Json:
    made = _create(call, VOLUME_TYPES, body, body.extra_specs)
    return {"volume_type": _basics(call, made) | _access(made)}


@routes.get("/types/default", allow=READER)
def show_default(call: VolumeCall) -> Json:
    return {"volume_type": _view(call, types.default(call.tx, call.caller.project_id))}


@routes.get(TYPE, allow=READER)
def show(call: VolumeCall, type_id: str) -> Json:
    return {"volume_type": _view(call, VOLUME_TYPES.get(call.tx, call.caller, type_id))}


@routes.put(TYPE, allow=ADMIN, envelope="volume_type")
def update(call: VolumeCall, type_id: str, body: TypeChanges) -> Json:
    return {"volume_type": _basics(call, _update(call, VOLUME_TYPES, type_id, body))}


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


@routes.get("/default-types", since="3.62", allow=ADMIN)
def index_defaults(call: VolumeCall) -> Json:
    return {"default_types": list(map(_default_view, DEFAULT_TYPES.all(call.tx)))}


@routes.get(_DEFAULT, since="3.62", allow=ADMIN)
def show_own_default(call: VolumeCall, project_id: str) -> Json:
    return {"default_type": _default_view(types.own_default(call.tx, project_id))}


@routes.put(_DEFAULT, since="3.62", allow=ADMIN, envelope="default_type")
def set_default(call: VolumeCall, project_id: str, body: NewDefault) -> Json:
    return {"default_type": _default_view(types.set_default(call, project_id, body.volume_type))}


@routes.delete(_DEFAULT, since="3.62", allow=ADMIN, status=204)
def unset_default(call: VolumeCall, project_id: str) -> None:
    DEFAULT_TYPES.delete(call.tx, types.own_default(call.tx, project_id))


@routes.get("/group_types", allow=READER, **_GROUPS)
def index_group_types(call: VolumeCall) -> Json:
    page = _GROUP_LISTING.page(call, *shared.listed(call, GROUP_TYPES))
    return page.reply(call, "group_types", [_group_view(call, each) for each in page.rows])


@routes.post("/group_types", since="3.11", allow=ADMIN, status=202, envelope="group_type")
def create_group_type(call: VolumeCall, body: NewType) -> Json:
    return {"group_type": _group_view(call, _create(call, GROUP_TYPES, body, body.group_specs))}


@routes.get("/group_types/default", allow=READER, **_GROUPS)
def show_default_group_type(call: VolumeCall) -> Json:
    return {"group_type": _group_view(call, GROUP_TYPES.default(call.tx))}


@routes.get(_GROUP_TYPE, allow=READER, **_GROUPS)
def show_group_type(call: VolumeCall, type_id: str) -> Json:
    return {"group_type": _group_view(call, GROUP_TYPES.get(call.tx, call.caller, type_id))}


@routes.put(_GROUP_TYPE, since="3.11", allow=ADMIN, envelope="group_type")
def update_group_type(call: VolumeCall, type_id: str, body: TypeChanges) -> Json:
    return {"group_type": _group_view(call, _update(call, GROUP_TYPES, type_id, body))}


@routes.delete(_GROUP_TYPE, since="3.11", allow=ADMIN, status=202)
def delete_group_type(call: VolumeCall, type_id: str) -> None:
    groups.delete_type(call, type_id)


@routes.get(f"{_GROUP_TYPE}/group_specs", allow=ADMIN, **_GROUPS)
def index_group_specs(call: VolumeCall, type_id: str) -> Json:
    return {"group_specs": GROUP_TYPES.get(call.tx, call.caller, type_id).extra_specs}


shared.add_spec_routes(
    routes, f"{_GROUP_TYPE}/group_specs", "group_specs", GROUP_TYPES, _GROUPS, 202, merged=202
)


def _create(
    call: VolumeCall, catalog: TypeCatalog, new: NewType, its_specs: shared.GivenSpecs | None
) -> StorageType:
    public = boolean(new.is_public, "is_public") and boolean(new.was_public, "is_public")
    as_text = shared.as_text(its_specs or {})
    return catalog.create(call.tx, new.name, as_text, description=new.description, is_public=public)


def _update(call: VolumeCall, catalog: TypeCatalog, type_id: str, body: TypeChanges) -> StorageType:
    found = catalog.get(call.tx, call.caller, type_id)
    if not (changes := {key: value for key, value in given(body).items() if value is not None}):
        raise Invalid("Give a 'name', a 'description' or 'is_public' to change.")
    if "is_public" in changes:
        changes["is_public"] = boolean(changes["is_public"], "is_public")
    return catalog.update(call.tx, found, **changes)


def _labels(found: StorageType) -> Json:
    names = ("id", "name", "description", "is_public")
    return {name: getattr(found, name) for name in names}


def _basics(call: VolumeCall, volume_type: StorageType) -> Json:
    return _labels(volume_type) | {"extra_specs": _visible_specs(call, volume_type)}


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


def _group_view(call: VolumeCall, group_type: StorageType) -> Json:
    return _labels(group_type) | call.for_admin({"group_specs": group_type.extra_specs})


def _default_view(default: DefaultType) -> Json:
    return {"project_id": default.project_id, "volume_type_id": default.type_id}
