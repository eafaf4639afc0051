"""The routes of routers."""

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.api_common import NetworkCall, if_match
from skerry.network.routers.interfaces import (
    InterfaceChoice,
    add_router_interface,
    find_interface,
    remove_router_interface,
)
from skerry.network.routers.records import (
    NewRouter,
    RouteList,
    RouterChanges,
    change_routes,
    create_router,
    delete_router,
    update_router,
)
from skerry.network.routers.views import ROUTER_VIEWS, interface_view
from skerry.network.tables import ROUTERS

routes = Routes("/v2.0")


@routes.get("/routers", allow=READER)
def index(call: NetworkCall) -> Json:
    return ROUTER_VIEWS.index(call)


@routes.post("/routers", allow=MEMBER, status=201, envelope="router")
def create(call: NetworkCall, body: NewRouter) -> Json:
    return ROUTER_VIEWS.reply(call, create_router(call, body))


@routes.get("/routers/{router_id}", allow=READER)
def show(call: NetworkCall, router_id: str) -> Json:
    return ROUTER_VIEWS.show(call, router_id)


@routes.put("/routers/{router_id}", allow=MEMBER, envelope="router")
def update(call: NetworkCall, router_id: str, body: RouterChanges) -> Json:
    router = call.owned(ROUTERS, if_match(call, ROUTERS, router_id))
    return ROUTER_VIEWS.reply(call, update_router(call, router, body))


@routes.delete("/routers/{router_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, router_id: str) -> None:
    delete_router(call, if_match(call, ROUTERS, router_id))


@routes.put("/routers/{router_id}/add_router_interface", allow=MEMBER)
def add_interface(call: NetworkCall, router_id: str, body: InterfaceChoice) -> Json:
    router = call.owned(ROUTERS, router_id)
    return interface_view(call, router, add_router_interface(call, router, body))


@routes.put("/routers/{router_id}/remove_router_interface", allow=MEMBER)
def remove_interface(call: NetworkCall, router_id: str, body: InterfaceChoice) -> Json:
    router = call.owned(ROUTERS, router_id)
    view = interface_view(call, router, port := find_interface(call.tx, router, body))
    remove_router_interface(call, router, port)
    return view


@routes.put("/routers/{router_id}/add_extraroutes", allow=MEMBER, envelope="router")
def add_routes(call: NetworkCall, router_id: str, body: RouteList) -> Json:
    return ROUTER_VIEWS.reply(call, change_routes(call, router_id, body, add=True))


@routes.put("/routers/{router_id}/remove_extraroutes", allow=MEMBER, envelope="router")
def remove_routes(call: NetworkCall, router_id: str, body: RouteList) -> Json:
    return ROUTER_VIEWS.reply(call, change_routes(call, router_id, body, add=False))
