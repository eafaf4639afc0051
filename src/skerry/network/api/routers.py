from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import routers
from skerry.network.api.common import Collection, NetworkCall, routes_view
from skerry.network.api.ports import fixed_ips_view
from skerry.network.plans import GATEWAY
from skerry.network.routers import InterfaceChoice
from skerry.network.tables import ADDRESSES, PORTS, ROUTERS, Port, Router

routes = Routes("/v2.0")


@routes.get("/routers", allow=READER)
def index(call: NetworkCall) -> Json:
    return _ROUTERS.index(call)


@routes.post("/routers", allow=MEMBER, status=201, envelope="router")
def create(call: NetworkCall, body: routers.NewRouter) -> Json:
    return _ROUTERS.reply(call, routers.create(call, body))


@routes.get("/routers/{router_id}", allow=READER)
def show(call: NetworkCall, router_id: str) -> Json:
    return _ROUTERS.show(call, router_id)


@routes.put("/routers/{router_id}", allow=MEMBER, envelope="router")
def update(call: NetworkCall, router_id: str, body: routers.RouterChanges) -> Json:
    return _ROUTERS.reply(call, routers.update(call, call.owned(ROUTERS, router_id), body))


@routes.delete("/routers/{router_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, router_id: str) -> None:
    routers.delete(call, router_id)


@routes.put("/routers/{router_id}/add_router_interface", allow=MEMBER)
def add_interface(call: NetworkCall, router_id: str, body: InterfaceChoice) -> Json:
    router = call.owned(ROUTERS, router_id)
    return _interface(call, router, routers.add_interface(call, router, body))


@routes.put("/routers/{router_id}/remove_router_interface", allow=MEMBER)
def remove_interface(call: NetworkCall, router_id: str, body: InterfaceChoice) -> Json:
    router = call.owned(ROUTERS, router_id)
    view = _interface(call, router, port := routers.find_interface(call.tx, router, body))
    routers.remove_interface(call, router, port)
    return view


def _interface(call: NetworkCall, router: Router, port: Port) -> Json:
    subnet_ids = [subnet.id for subnet in routers.subnets_of(call.tx, port)]
    return {
        "id": router.id,
        "project_id": router.project_id,
        "tenant_id": router.project_id,
        "port_id": port.id,
        "network_id": port.network_id,
        "subnet_id": subnet_ids[0],
        "subnet_ids": subnet_ids,
    }


def _details(call: NetworkCall, rows: Sequence[Router]) -> list[Json]:
    of_rows = PORTS.c.device_id.in_([router.id for router in rows])
    gateways = PORTS.all(call.tx, of_rows, device_owner=GATEWAY, bound=True)
    held = ADDRESSES.grouped(call.tx, "port_id", (port.id for port in gateways))
    outside = {
        port.device_id: {
            "network_id": port.network_id,
            "external_fixed_ips": fixed_ips_view(held[port.id]),
        }
        for port in gateways
    }
    return [
        {
            "status": "ERROR" if router.id in call.service.troubles else "ACTIVE",
            "admin_state_up": router.admin_state_up,
            "external_gateway_info": (
                outside[router.id] | {"enable_snat": router.enable_snat}
                if router.id in outside
                else None
            ),
            "routes": routes_view(router.routes),
        }
        for router in rows
    ]


_ROUTERS = Collection("router", ROUTERS, _details, ["admin_state_up"])
