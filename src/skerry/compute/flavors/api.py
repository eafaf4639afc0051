"""The routes of flavors, their access lists and their extra specs."""

from collections.abc import Iterator

import sqlalchemy as sa

from skerry.compute import microversions as mv
from skerry.compute.api_common import PAGING, Body, matcher
from skerry.compute.flavors.access import (
    add_flavor_access,
    get_private_flavor,
    remove_flavor_access,
)
from skerry.compute.flavors.extra_specs import (
    ExtraSpecs,
    delete_extra_spec,
    get_extra_spec,
    set_extra_specs,
)
from skerry.compute.flavors.known_extra_specs import validate_extra_specs
from skerry.compute.flavors.lookup import get_flavor, usable_by
from skerry.compute.flavors.records import (
    FlavorChanges,
    NewFlavor,
    create_flavor,
    delete_flavor,
    update_flavor,
)
from skerry.compute.flavors.views import access_view, flavor_summary, flavor_view
from skerry.compute.tables import FLAVORS
from skerry.core.errors import Invalid
from skerry.core.fields import Json, Name, boolean
from skerry.core.table import Condition
from skerry.http import filters
from skerry.http.call import Call
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

_FLAVOR = "/flavors/{flavor_id}"
_SPECS, _SPEC = f"{_FLAVOR}/os-extra_specs", _FLAVOR + "/os-extra_specs/{key}"
_LISTING = Listing(
    FLAVORS,
    ["vcpus", "swap"],
    filters={
        "minRam": filters.at_least(FLAVORS.c.ram),
        "minDisk": filters.at_least(FLAVORS.c.disk),
    },
    aliases={"flavorid": "id", "memory_mb": "ram", "root_gb": "disk", "ephemeral_gb": "ephemeral"},
    sort_aliases={
        **{key: key for key in ("name", "description", "is_public")},
        "rxtx_factor": sa.cast(FLAVORS.c.rxtx_factor, sa.Float),
        **dict.fromkeys(("disabled", "vcpu_weight"), "id"),  # All flavors are alike in these.
    },
    order="flavorid:asc",
)
_PARAMETERS = KnownParameters(
    mv.STRICT_REQUESTS,
    [*PAGING, "is_public", "minRam", "minDisk", "sort_key", "sort_dir"],
    {"name": mv.FLAVOR_NAME_FILTER},
)


class Access(Body):
    tenant: Name


@routes.get("/flavors", allow=READER, only=_PARAMETERS)
def index(call: Call[object]) -> Json:
    page = _LISTING.page(call, _visibility_filter(call), narrowed=_name_filter(call))
    return page.reply(call, "flavors", [flavor_summary(call, flavor) for flavor in page.rows])


@routes.get("/flavors/detail", allow=READER, only=_PARAMETERS)
def index_in_detail(call: Call[object]) -> Json:
    page = _LISTING.page(call, _visibility_filter(call), narrowed=_name_filter(call))
    return page.reply(call, "flavors", [flavor_view(call, flavor) for flavor in page.rows])


@routes.post("/flavors", allow=ADMIN, envelope="flavor")
def create(call: Call[object], body: NewFlavor) -> Json:
    return {"flavor": flavor_view(call, create_flavor(call.tx, body))}


@routes.get(_FLAVOR, allow=READER)
def show(call: Call[object], flavor_id: str) -> Json:
    return {"flavor": flavor_view(call, get_flavor(call.tx, call.caller, flavor_id))}


@routes.put(_FLAVOR, since=mv.FLAVOR_DESCRIPTION, allow=ADMIN, envelope="flavor")
def update(call: Call[object], flavor_id: str, body: FlavorChanges) -> Json:
    return {"flavor": flavor_view(call, update_flavor(call.tx, flavor_id, body))}


@routes.delete(_FLAVOR, allow=ADMIN, status=202)
def delete(call: Call[object], flavor_id: str) -> None:
    delete_flavor(call.tx, flavor_id)


@routes.get(f"{_FLAVOR}/os-flavor-access", allow=ADMIN)
def index_access(call: Call[object], flavor_id: str) -> Json:
    return access_view(get_private_flavor(call.tx, flavor_id))


@routes.action(_FLAVOR, "addTenantAccess", allow=ADMIN, status=200)
def grant(call: Call[object], flavor_id: str, body: Access) -> Json:
    return access_view(add_flavor_access(call.tx, flavor_id, body.tenant))


@routes.action(_FLAVOR, "removeTenantAccess", allow=ADMIN, status=200)
def revoke(call: Call[object], flavor_id: str, body: Access) -> Json:
    return access_view(remove_flavor_access(call.tx, flavor_id, body.tenant))


@routes.get(_SPECS, allow=READER)
def index_specs(call: Call[object], flavor_id: str) -> Json:
    return {"extra_specs": get_flavor(call.tx, call.caller, flavor_id).extra_specs}


@routes.post(_SPECS, allow=ADMIN, envelope="extra_specs")
def set_specs(call: Call[object], flavor_id: str, body: ExtraSpecs) -> Json:
    return {"extra_specs": _set_specs(call, flavor_id, body)}


@routes.get(_SPEC, allow=READER)
def show_spec(call: Call[object], flavor_id: str, key: str) -> Json:
    return {key: get_extra_spec(get_flavor(call.tx, call.caller, flavor_id), key)}


@routes.put(_SPEC, allow=ADMIN)
def set_spec(call: Call[object], flavor_id: str, key: str, body: ExtraSpecs) -> Json:
    if list(body) != [key]:
        raise Invalid(f"The body must hold the one key that the URL names, '{key}'.")
    return _set_specs(call, flavor_id, body)


@routes.delete(_SPEC, allow=ADMIN)
def unset_spec(call: Call[object], flavor_id: str, key: str) -> None:
    delete_extra_spec(call.tx, flavor_id, key)


def _set_specs(call: Call[object], flavor_id: str, specs: ExtraSpecs) -> Json:
    if call.at_least(mv.VALIDATED_EXTRA_SPECS):
        validate_extra_specs(specs)
    return set_extra_specs(call.tx, flavor_id, specs)


def _name_filter(call: Call[object]) -> Iterator[Condition]:
    """Nova takes a regular expression. Before it had this filter, Skerry took whole names."""
    if (pattern := call.query.text("name")) is None:
        return
    names = call.query.values["name"]
    if call.at_least(mv.FLAVOR_NAME_FILTER):
        matches = matcher(call.tx, pattern)
        names = [flavor.name for flavor in FLAVORS.all(call.tx) if matches(flavor.name)]
    yield FLAVORS.c.name.in_(names)


def _visibility_filter(call: Call[object]) -> Condition:
    """Apply `is_public`, which only an administrator may use. "none" lists all flavors."""
    asked = call.query.text("is_public") if call.caller.is_admin else None
    if asked and asked.lower() == "none":
        return sa.true()
    if asked and not boolean(asked, "is_public"):
        return ~FLAVORS.c.is_public
    return usable_by(call.caller)
