"""The routes from which clients learn Neutron's versions and extensions."""

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.http import discovery
from skerry.http.call import Call
from skerry.http.policy import ANYONE, READER
from skerry.http.routes import Routes
from skerry.network.availability_zones import ZONE

routes = Routes()

_EXTENSIONS = {
    "allowed-address-pairs": "Allowed address pairs",
    "availability_zone": "Availability zones",
    "availability_zone_filter": "Filters of availability zones",
    "ext-gw-mode": "Source NAT that can be turned off",
    "external-net": "External networks",
    "extraroute": "Static routes on routers",
    "filter-validation": "Refusal of unknown filters",
    "ip-substring-filtering": "Ports by part of an address",
    "net-mtu": "Network MTU",
    "net-mtu-writable": "Network MTU that can be set",
    "network-ip-availability": "Use of each network's addresses",
    "network_availability_zone": "Availability zones of networks",
    "pagination": "Pagination",
    "port-security": "Port security",
    "port-security-groups-filtering": "Ports by security group",
    "project-id": "project_id beside tenant_id",
    "provider": "Provider networks",
    "quota_details": "Quota usage",
    "quotas": "Quotas",
    "revision-if-match": "If-Match on revision numbers",
    "router": "Routers and floating IPs",
    "router_availability_zone": "Availability zones of routers",
    "security-group": "Security groups",
    "sorting": "Sorting",
    "standard-attr-description": "Descriptions",
    "standard-attr-revisions": "Revision numbers",
    "standard-attr-tag": "Tags",
    "standard-attr-timestamp": "Timestamps",
    "tag-creation": "Tags in the request that creates a resource",
    "tag-ports-during-bulk-creation": "Tags of ports that are created in bulk",
}


@routes.get("/", allow=ANYONE)
def index(call: Call[object]) -> Json:
    return {"versions": [discovery.version(call, "v2.0", "/v2.0")]}


@routes.get("/v2.0", allow=READER)
def index_resources(call: Call[object]) -> Json:
    return {
        "resources": [
            {
                "name": name,
                "collection": f"{name}s",
                "links": [{"rel": "self", "href": f"{call.root}/v2.0/{name}s"}],
            }
            for name in ("network", "subnet", "port")
        ]
    }


@routes.get("/v2.0/extensions", allow=READER)
def index_extensions(call: Call[object]) -> Json:
    return {"extensions": [show_extension(call, alias)["extension"] for alias in _EXTENSIONS]}


@routes.get("/v2.0/extensions/{alias}", allow=READER)
def show_extension(call: Call[object], alias: str) -> Json:
    if (name := _EXTENSIONS.get(alias)) is None:
        raise NotFound(f"The extension {alias} is not supported.")
    return {"extension": {"alias": alias, "name": name, "description": name, "links": []}}


@routes.get("/v2.0/availability_zones", allow=READER)
def index_zones(call: Call[object]) -> Json:
    zones = [{"name": ZONE, "resource": x, "state": "available"} for x in ("network", "router")]
    matching = call.query.matching(zones, "name", "resource", "state")
    call.query.refuse_ignored()
    return {"availability_zones": matching}
