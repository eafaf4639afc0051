"""How routers are shown and filtered."""

from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http.filters import Filter
from skerry.network import availability_zones
from skerry.network.api_common import Collection, NetworkCall, is_text, routes_view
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
    gateways = PORTS.all(
        call.tx, device_id={each.id for each in rows}, device_owner=GATEWAY, bound=True
    )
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
        | availability_zones.view(router.availability_zone_hints)
        for router in rows
    ]


def _filters(call: NetworkCall) -> dict[str, Filter]:
    failed = ROUTERS.c.id.in_(list(call.service.failures))
    return {
        "status": is_text(sa.case((failed, "ERROR"), else_="ACTIVE")),
        "availability_zone": is_text(availability_zones.ZONE),
    }


ROUTER_VIEWS = Collection("router", ROUTERS, _details, ["admin_state_up"], _filters)
