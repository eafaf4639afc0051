from skerry.compute import flavors
from skerry.compute.tables import FLAVORS, Flavor
from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.call import Call
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, READER, Routes

routes = Routes("/v2.1")

_LISTING = Listing(
    FLAVORS,
    "name vcpus",
    filters={
        "minRam": filters.at_least(FLAVORS.c.ram),
        "minDisk": filters.at_least(FLAVORS.c.disk),
    },
    aliases={"flavorid": "id", "memory_mb": "ram", "root_gb": "disk"},
    order="flavorid:asc",
)


@routes.get("/flavors", allow=READER)
def index(call: Call[object]) -> Json:
    page = _LISTING.page(call)
    return page.reply(call, "flavors", [call.summary("flavors", flavor) for flavor in page.rows])


@routes.get("/flavors/detail", allow=READER)
def index_in_detail(call: Call[object]) -> Json:
    page = _LISTING.page(call)
    return page.reply(call, "flavors", [_view(call, flavor) for flavor in page.rows])


@routes.post("/flavors", allow=ADMIN, envelope="flavor")
def create(call: Call[object], body: flavors.NewFlavor) -> Json:
    return {"flavor": _view(call, flavors.create(call.tx, body))}


@routes.get("/flavors/{flavor_id}", allow=READER)
def show(call: Call[object], flavor_id: str) -> Json:
    return {"flavor": _view(call, FLAVORS.get(call.tx, flavor_id))}


@routes.get("/flavors/{flavor_id}/os-extra_specs", allow=READER)
def index_extra_specs(call: Call[object], flavor_id: str) -> Json:
    """No flavor has any, but clients ask whenever they show one."""
    FLAVORS.get(call.tx, flavor_id)
    return {"extra_specs": {}}


@routes.delete("/flavors/{flavor_id}", allow=ADMIN, status=202)
def delete(call: Call[object], flavor_id: str) -> None:
    FLAVORS.delete(call.tx, FLAVORS.get(call.tx, flavor_id))


def _view(call: Call[object], flavor: Flavor) -> Json:
    return call.summary("flavors", flavor) | {
        "ram": flavor.ram,
        "vcpus": flavor.vcpus,
        "disk": flavor.disk,
        "swap": "",
        "rxtx_factor": 1.0,
        "OS-FLV-EXT-DATA:ephemeral": 0,
        "OS-FLV-DISABLED:disabled": False,
        "os-flavor-access:is_public": True,
    }
