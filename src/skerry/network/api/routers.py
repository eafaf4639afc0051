from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import ownership, routers
from skerry.network.api.common import NetworkCall, described, listing
from skerry.network.routers import InterfaceChoice
from skerry.network.tables import ROUTERS, Port, Router

routes = Routes("/v2.0")

_LISTING = listing(ROUTERS, "admin_state_up", {})


@routes.get("/routers", allow=READER)
def index(call: NetworkCall) -> Json:
    page = _LISTING.page(call, ownership.visible(call.caller, ROUTERS))
    return page.reply(call, "routers", list(map(_view, page.rows)))


@routes.post("/routers", allow=MEMBER, status=201, envelope="router")
def create(call: NetworkCall, body: routers.NewRouter) -> Json:
    return {"router": _view(routers.create(call, body))}


@routes.get("/routers/{router_id}", allow=READER)
def show(call: NetworkCall, router_id: str) -> Json:
    return {"router": _view(call.owned(ROUTERS, router_id))}


@routes.delete("/routers/{router_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, router_id: str) -> None:
    routers.delete(call, router_id)


@routes.put("/routers/{router_id}/add_router_interface", allow=MEMBER)
def add_interface(call: NetworkCall, router_id: str, body: InterfaceChoice) -> Json:
    return _interface(call, routers.add_interface(call, call.owned(ROUTERS, router_id), body))


@routes.put("/routers/{router_id}/remove_router_interface", allow=MEMBER)
def remove_interface(call: NetworkCall, router_id: str, body: InterfaceChoice) -> Json:
    port = routers.find_interface(call.tx, call.owned(ROUTERS, router_id), body)
    view = _interface(call, port)
    routers.remove_interface(call, port)
    return view


def _interface(call: NetworkCall, port: Port) -> Json:
    subnet_ids = [subnet.id for subnet in routers.subnets_of(call.tx, port)]
    return {
        "port_id": port.id,
        "network_id": port.network_id,
        "subnet_id": next(iter(subnet_ids), None),
        "subnet_ids": subnet_ids,
    }


def _view(router: Router) -> Json:
    return described(router) | {
        "status": "ACTIVE",
        "admin_state_up": router.admin_state_up,
        "external_gateway_info": None,
        "routes": [],
    }
