from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import subnets
from skerry.network.api.common import Collection, NetworkCall, columns_of, routes_view
from skerry.network.tables import SUBNETS, Subnet

routes = Routes("/v2.0")

_COLUMNS = ["network_id", "cidr", "ip_version", "gateway_ip", "enable_dhcp"]


@routes.get("/subnets", allow=READER)
def index(call: NetworkCall) -> Json:
    return _SUBNETS.index(call)


@routes.post("/subnets", allow=MEMBER, status=201, envelope="subnet", bulk=True)
def create(call: NetworkCall, body: subnets.NewSubnet) -> Json:
    return _SUBNETS.reply(call, subnets.create(call, body))


@routes.get("/subnets/{subnet_id}", allow=READER)
def show(call: NetworkCall, subnet_id: str) -> Json:
    return _SUBNETS.show(call, subnet_id)


@routes.put("/subnets/{subnet_id}", allow=MEMBER, envelope="subnet")
def update(call: NetworkCall, subnet_id: str, body: subnets.SubnetChanges) -> Json:
    return _SUBNETS.reply(call, subnets.update(call, subnet_id, body))


@routes.delete("/subnets/{subnet_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, subnet_id: str) -> None:
    subnets.delete(call, subnet_id)


def _details(call: NetworkCall, rows: Sequence[Subnet]) -> list[Json]:
    return [
        columns_of(subnet, *_COLUMNS, "dns_nameservers")
        | {
            "allocation_pools": [{"start": a, "end": b} for a, b in subnet.allocation_pools],
            "host_routes": routes_view(subnet.host_routes),
            "ipv6_address_mode": None,
            "ipv6_ra_mode": None,
            "subnetpool_id": None,
            "service_types": [],
        }
        for subnet in rows
    ]


_SUBNETS = Collection("subnet", SUBNETS, _details, _COLUMNS)
