import sqlalchemy as sa
from msgspec import Struct

from skerry.compute import flavors
from skerry.compute.tables import FLAVORS, Flavor
from skerry.core.errors import Invalid
from skerry.core.fields import Json, Name, boolean
from skerry.core.table import Condition
from skerry.http import filters
from skerry.http.call import Call
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, READER, Routes

routes = Routes("/v2.1")

_FLAVOR = "/flavors/{flavor_id}"
_SPECS, _SPEC = f"{_FLAVOR}/os-extra_specs", _FLAVOR + "/os-extra_specs/{key}"
_LISTING = Listing(
    FLAVORS,
    ["name", "vcpus", "swap"],
    filters={
        "minRam": filters.at_least(FLAVORS.c.ram),
        "minDisk": filters.at_least(FLAVORS.c.disk),
    },
    aliases={"flavorid": "id", "memory_mb": "ram", "root_gb": "disk", "ephemeral_gb": "ephemeral"},
    order="flavorid:asc",
)


class Access(Struct):
    tenant: Name


@routes.get("/flavors", allow=READER)
def index(call: Call[object]) -> Json:
    page = _LISTING.page(call, _wanted(call))
    return page.reply(call, "flavors", [call.summary("flavors", flavor) for flavor in page.rows])


@routes.get("/flavors/detail", allow=READER)
def index_in_detail(call: Call[object]) -> Json:
    page = _LISTING.page(call, _wanted(call))
    return page.reply(call, "flavors", [_view(call, flavor) for flavor in page.rows])


@routes.post("/flavors", allow=ADMIN, envelope="flavor")
def create(call: Call[object], body: flavors.NewFlavor) -> Json:
    return {"flavor": _view(call, flavors.create(call.tx, body))}


@routes.get(_FLAVOR, allow=READER)
def show(call: Call[object], flavor_id: str) -> Json:
    return {"flavor": _view(call, flavors.get(call.tx, call.caller, flavor_id))}


@routes.delete(_FLAVOR, allow=ADMIN, status=202)
def delete(call: Call[object], flavor_id: str) -> None:
    FLAVORS.delete(call.tx, FLAVORS.get(call.tx, flavor_id))


@routes.get(f"{_FLAVOR}/os-flavor-access", allow=ADMIN)
def index_access(call: Call[object], flavor_id: str) -> Json:
    return _access(flavors.get_private(call.tx, flavor_id))


@routes.action(_FLAVOR, "addTenantAccess", allow=ADMIN, status=200)
def grant(call: Call[object], flavor_id: str, body: Access) -> Json:
    return _access(flavors.grant(call.tx, flavor_id, body.tenant))


@routes.action(_FLAVOR, "removeTenantAccess", allow=ADMIN, status=200)
def revoke(call: Call[object], flavor_id: str, body: Access) -> Json:
    return _access(flavors.revoke(call.tx, flavor_id, body.tenant))


@routes.get(_SPECS, allow=READER)
def index_specs(call: Call[object], flavor_id: str) -> Json:
    return {"extra_specs": flavors.get(call.tx, call.caller, flavor_id).extra_specs}


@routes.post(_SPECS, allow=ADMIN, envelope="extra_specs")
def set_specs(call: Call[object], flavor_id: str, body: flavors.ExtraSpecs) -> Json:
    return {"extra_specs": flavors.set_specs(call.tx, flavor_id, body)}


@routes.get(_SPEC, allow=READER)
def show_spec(call: Call[object], flavor_id: str, key: str) -> Json:
    return {key: flavors.get_spec(flavors.get(call.tx, call.caller, flavor_id), key)}


@routes.put(_SPEC, allow=ADMIN)
def set_spec(call: Call[object], flavor_id: str, key: str, body: flavors.ExtraSpecs) -> Json:
    if list(body) != [key]:
        raise Invalid(f"The body must hold the one key that the URL names, '{key}'.")
    return flavors.set_specs(call.tx, flavor_id, body)


@routes.delete(_SPEC, allow=ADMIN)
def unset_spec(call: Call[object], flavor_id: str, key: str) -> None:
    flavors.unset_spec(call.tx, flavor_id, key)


def _wanted(call: Call[object]) -> Condition:
    """Only an administrator is heard on `is_public`, where "none" means all."""
    asked = call.query.text("is_public") if call.caller.is_admin else None
    if asked and asked.lower() == "none":
        return sa.true()
    if asked and not boolean(asked, "is_public"):
        return ~FLAVORS.c.is_public
    return flavors.granted(call.caller)


def _access(flavor: Flavor) -> Json:
    return {"flavor_access": [{"flavor_id": flavor.id, "tenant_id": p} for p in flavor.project_ids]}


def _view(call: Call[object], flavor: Flavor) -> Json:
    return call.summary("flavors", flavor) | {
        "ram": flavor.ram,
        "vcpus": flavor.vcpus,
        "disk": flavor.disk,
        "swap": flavor.swap or "",
        "rxtx_factor": float(flavor.rxtx_factor),
        "OS-FLV-EXT-DATA:ephemeral": flavor.ephemeral,
        "OS-FLV-DISABLED:disabled": False,
        "os-flavor-access:is_public": flavor.is_public,
    }
