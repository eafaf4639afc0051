from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import ownership, subnets
from skerry.network.api.common import NetworkCall, described, listing
from skerry.network.tables import SUBNETS, Subnet

routes = Routes("/v2.0")

_LISTING = listing(SUBNETS, "network_id cidr ip_version gateway_ip enable_dhcp", {})


@routes.get("/subnets", allow=READER)
def index(call: NetworkCall) -> Json:
    page = _LISTING.page(call, ownership.visible(call.caller, SUBNETS))
    return page.reply(call, "subnets", list(map(_view, page.rows)))


@routes.post("/subnets", allow=MEMBER, status=201, envelope="subnet")
def create(call: NetworkCall, body: subnets.NewSubnet) -> Json:
    return {"subnet": _view(subnets.create(call, body))}


@routes.get("/subnets/{subnet_id}", allow=READER)
def show(call: NetworkCall, subnet_id: str) -> Json:
    return {"subnet": _view(ownership.get(call.tx, call.caller, SUBNETS, subnet_id))}


@routes.put("/subnets/{subnet_id}", allow=MEMBER, envelope="subnet")
def update(call: NetworkCall, subnet_id: str, body: ownership.Renaming) -> Json:
    subnet = ownership.get_own(call, SUBNETS, subnet_id)
    return {"subnet": _view(ownership.change(call.tx, SUBNETS, subnet, body))}


@routes.delete("/subnets/{subnet_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, subnet_id: str) -> None:
    subnets.delete(call, subnet_id)


def _view(subnet: Subnet) -> Json:
    return described(subnet) | {
        "network_id": subnet.network_id,
        "ip_version": subnet.ip_version,
        "cidr": subnet.cidr,
        "gateway_ip": subnet.gateway_ip,
        "enable_dhcp": subnet.enable_dhcp,
        "allocation_pools": [{"start": a, "end": b} for a, b in subnet.allocation_pools],
        "dns_nameservers": subnet.dns_nameservers,
        "host_routes": [{"destination": to, "nexthop": via} for to, via in subnet.host_routes],
        "ipv6_address_mode": None,
        "ipv6_ra_mode": None,
        "subnetpool_id": None,
        "service_types": [],
    }
