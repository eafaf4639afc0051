from msgspec import UNSET, Struct, UnsetType, field

from skerry.core.errors import Invalid
from skerry.core.fields import Flag, Json, Name, Text, boolean, given, truth
from skerry.http import bodies, filters
from skerry.http.call import Call
from skerry.http.routes import ADMIN, READER, Routes
from skerry.share import microversions as mv
from skerry.share import specs
from skerry.share.api.common import RENAMED, ShareCall, require_version
from skerry.share.api.share_views import FEATURES_SINCE
from skerry.share.tables import GROUP_TYPE_MEMBERS, REPLICAS, SHARE_TYPES, SHARES
from skerry.storage.api import types
from skerry.storage.types import StorageType

routes = Routes("/v2")

_TYPE = "/types/{type_id}"


class NewType(Struct):
    name: Name
    extra_specs: types.GivenSpecs
    description: Text | None = None
    is_public: Flag | None = field(name="share_type_access:is_public", default=None)
    was_public: Flag = field(name="os-share-type-access:is_public", default=True)


class TypeChanges(Struct):
    name: Name | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    is_public: Flag | UnsetType | None = field(name="share_type_access:is_public", default=UNSET)


@routes.get("/types", allow=READER)
def index(call: ShareCall) -> Json:
    wanted = filters.pairs(call.query.text("extra_specs") or "", "extra_specs")
    if wanted and not call.at_least(mv.V2_43):
        raise Invalid("Types can be filtered by 'extra_specs' only from API version 2.43.")
    zones = wanted.pop(specs.ZONES, None) or call.query.text(specs.ZONES)
    found = [
        _view(call, each)
        for each in SHARE_TYPES.table.all(call.tx, *types.listed(call, SHARE_TYPES))
        if _has_specs(_visible_specs(call, each), wanted)
        and (not zones or not call.at_least(mv.V2_48) or _covers(each, zones))
    ]
    return {"share_types": found, "volume_types": found}


@routes.post("/types", allow=ADMIN)
def create(call: ShareCall, body: Json) -> Json:
    new = bodies.convert(body, NewType, "volume_type" if "volume_type" in body else "share_type")
    require_version(call, mv.V2_41, description=new.description)
    extra_specs = call.versioned(until=mv.V2_24, snapshot_support="True") | types.as_text(
        new.extra_specs
    )
    public = boolean(new.was_public if new.is_public is None else new.is_public, "is_public")
    created = SHARE_TYPES.create(
        call.tx, new.name, extra_specs, description=new.description, is_public=public
    )
    return _reply(call, created)


@routes.get("/types/default", allow=READER)
def show_default(call: ShareCall) -> Json:
    return _reply(call, SHARE_TYPES.default(call.tx))


@routes.get(_TYPE, allow=READER)
def show(call: ShareCall, type_id: str) -> Json:
    return _reply(call, SHARE_TYPES.get(call.tx, call.caller, type_id))


@routes.put(_TYPE, since=mv.V2_50, allow=ADMIN, envelope="share_type")
def update(call: ShareCall, type_id: str, body: TypeChanges) -> Json:
    found = SHARE_TYPES.get(call.tx, call.caller, type_id)
    if not (changes := {key: value for key, value in given(body).items() if value is not None}):
        raise Invalid("Give a name, a description or 'share_type_access:is_public' to change.")
    if changes.get("description") == "":
        changes["description"] = None
    if "is_public" in changes:
        changes["is_public"] = boolean(changes["is_public"], "share_type_access:is_public")
    return _reply(call, SHARE_TYPES.update(call.tx, found, **changes))


@routes.delete(_TYPE, allow=ADMIN, status=202)
def delete(call: ShareCall, type_id: str) -> None:
    found = SHARE_TYPES.get(call.tx, call.caller, type_id)
    users = SHARES.count(call.tx, type_id=found.id) + REPLICAS.count(call.tx, type_id=found.id)
    users += GROUP_TYPE_MEMBERS.count(call.tx, share_type_id=found.id)
    SHARE_TYPES.delete(call.tx, found, users)


@routes.get(f"{_TYPE}/extra_specs", allow=ADMIN)
def index_specs(call: ShareCall, type_id: str) -> Json:
    return {"extra_specs": _visible_specs(call, SHARE_TYPES.get(call.tx, call.caller, type_id))}


@routes.get(f"{_TYPE}/os-share-type-access", until=RENAMED, allow=ADMIN)
@routes.get(f"{_TYPE}/share_type_access", since=RENAMED, allow=ADMIN)
def index_access(call: ShareCall, type_id: str) -> Json:
    return {"share_type_access": types.access_list(call, SHARE_TYPES, type_id, "share_type_id")}


def _required_specs(call: Call[object]) -> list[str]:
    return [specs.HANDLES_SERVERS, *call.versioned(until=mv.V2_24, snapshot_support=True)]


types.add_spec_routes(
    routes, f"{_TYPE}/extra_specs", "extra_specs", SHARE_TYPES, {}, 202, required=_required_specs
)
types.add_access_actions(routes, _TYPE, SHARE_TYPES, {})


def _reply(call: ShareCall, share_type: StorageType) -> Json:
    return dict.fromkeys(("share_type", "volume_type"), _view(call, share_type))


def _view(call: ShareCall, share_type: StorageType) -> Json:
    extra_specs = _visible_specs(call, share_type)
    prefix = "share_type_access" if call.at_least(RENAMED) else "os-share-type-access"
    return {
        "id": share_type.id,
        "name": share_type.name,
        "extra_specs": extra_specs,
        "required_extra_specs": {specs.HANDLES_SERVERS: extra_specs[specs.HANDLES_SERVERS]},
        f"{prefix}:is_public": share_type.is_public,
        **call.versioned(since=mv.V2_41, description=share_type.description),
        **call.versioned(since=mv.V2_46, is_default=share_type.is_default),
        **call.versioned(
            since=mv.V2_48, availability_zones=share_type.extra_specs.get(specs.ZONES, "*")
        ),
    }


def _visible_specs(call: ShareCall, share_type: StorageType) -> dict[str, str]:
    shown = share_type.extra_specs
    if not call.caller.is_admin:
        shown = {key: value for key, value in shown.items() if key in specs.VISIBLE_TO_TENANTS}
        shown = {k: "False" for k, since in FEATURES_SINCE.items() if call.at_least(since)} | shown
    if call.service.blueprint_replies and call.at_least(mv.V2_48):
        shown = {specs.ZONES: "*"} | shown
    return shown


def _has_specs(held: dict[str, str], wanted: dict[str, str]) -> bool:
    def same(value: str | None, text: str) -> bool:
        return value == text or (truth(text) is not None and truth(value) == truth(text))

    return all(same(held.get(key), text) for key, text in wanted.items())


def _covers(share_type: StorageType, zones: str) -> bool:
    """A type with no restriction covers every zone, and only such a type covers "*"."""
    allowed = specs.zones(share_type.extra_specs)
    return allowed is None or {zone.strip() for zone in zones.split(",")} <= {*allowed}
