"""How routers are shown and filtered."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.network.api_common import Collection, NetworkCall, routes_view
from skerry.network.driver_values import GATEWAY
from skerry.network.ports.views import fixed_ips_view
from skerry.network.routers.records import subnets_of
from skerry.network.tables import ADDRESSES, PORTS, ROUTERS, Port, Router


def interface_view(call: NetworkCall, router: Router, port: Port) -> Json:
    subnet_ids = [subnet.id for subnet in subnets_of(call.tx, port)]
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
            "status": "ERROR" if router.id in call.service.failures else "ACTIVE",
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


ROUTER_VIEWS = Collection("router", ROUTERS, _details, ["admin_state_up"])
