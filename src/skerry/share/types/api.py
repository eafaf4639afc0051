"""The routes of share types, their extra specs and the projects that may use them."""

from skerry.core.fields import Json, truth
from skerry.http import bodies, filters
from skerry.http.call import Call
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.share import microversions as mv
from skerry.share.api_common import ShareCall
from skerry.share.extra_specs import AVAILABILITY_ZONES, HANDLES_SERVERS, zones_of_type
from skerry.share.tables import SHARE_TYPES
from skerry.share.types.records import NewType, TypeChanges, create_type, delete_type, update_type
from skerry.share.types.views import type_reply, type_view, visible_extra_specs
from skerry.storage.api import types
from skerry.storage.types import StorageType

routes = Routes("/v2")

_TYPE = "/types/{type_id}"


@routes.get("/types", allow=READER)
def index(call: ShareCall) -> Json:
    text = call.query.text("extra_specs", since=mv.TYPES_BY_EXTRA_SPECS)
    wanted = filters.pairs(text or "", "extra_specs")
    zones = call.query.text(AVAILABILITY_ZONES, since=mv.TYPE_ZONES, ignored=True)
    if (in_specs := wanted.pop(AVAILABILITY_ZONES, None)) and call.at_least(mv.TYPE_ZONES):
        zones = in_specs
    found = [
        type_view(call, each)
        for each in SHARE_TYPES.table.all(call.tx, *types.listed(call, SHARE_TYPES))
        if _has_specs(visible_extra_specs(call, each), wanted)
        and (not zones or _allows_zones(each, zones))
    ]
    return {"share_types": found, "volume_types": found}


@routes.post("/types", allow=ADMIN)
def create(call: ShareCall, body: Json) -> Json:
    new = bodies.convert(
        body,
        NewType,
        "volume_type" if "volume_type" in body else "share_type",
        version=call.version,
    )
    return type_reply(call, create_type(call, new, _default_specs(call)))


@routes.get("/types/default", allow=READER)
def show_default(call: ShareCall) -> Json:
    return type_reply(call, SHARE_TYPES.default(call.tx))


@routes.get(_TYPE, allow=READER)
def show(call: ShareCall, type_id: str) -> Json:
    return type_reply(call, SHARE_TYPES.get(call.tx, call.caller, type_id))


@routes.put(_TYPE, since=mv.UPDATE_TYPE, allow=ADMIN, envelope="share_type")
def update(call: ShareCall, type_id: str, body: TypeChanges) -> Json:
    return type_reply(call, update_type(call, type_id, body))


@routes.delete(_TYPE, allow=ADMIN, status=202)
def delete(call: ShareCall, type_id: str) -> None:
    delete_type(call, type_id)


@routes.get(f"{_TYPE}/extra_specs", allow=ADMIN)
def index_specs(call: ShareCall, type_id: str) -> Json:
    share_type = SHARE_TYPES.get(call.tx, call.caller, type_id)
    return {"extra_specs": visible_extra_specs(call, share_type)}


@routes.get(f"{_TYPE}/os-share-type-access", until=mv.NO_OS_PREFIX, allow=ADMIN)
@routes.get(f"{_TYPE}/share_type_access", since=mv.NO_OS_PREFIX, allow=ADMIN)
def index_access(call: ShareCall, type_id: str) -> Json:
    return {"share_type_access": types.access_list(call, SHARE_TYPES, type_id, "share_type_id")}


def _default_specs(call: Call[object]) -> dict[str, str]:
    """Return the specs that a new type gets unless it sets them, and that cannot be removed."""
    return call.versioned(until=mv.SHARE_FROM_SNAPSHOT_SPEC, snapshot_support="True")


def _required_specs(call: Call[object]) -> list[str]:
    return [HANDLES_SERVERS, *_default_specs(call)]


types.add_spec_routes(
    routes, f"{_TYPE}/extra_specs", "extra_specs", SHARE_TYPES, {}, 202, required=_required_specs
)
types.add_access_actions(routes, _TYPE, SHARE_TYPES, {})


def _has_specs(held: dict[str, str], wanted: dict[str, str]) -> bool:
    def same(value: str | None, text: str) -> bool:
        return value == text or (truth(text) is not None and truth(value) == truth(text))

    return all(same(held.get(key), text) for key, text in wanted.items())


def _allows_zones(share_type: StorageType, zones: str) -> bool:
    """Return whether a type allows all these zones. Only one with no restriction allows "*"."""
    allowed = zones_of_type(share_type.extra_specs)
    return allowed is None or {zone.strip() for zone in zones.split(",")} <= {*allowed}
