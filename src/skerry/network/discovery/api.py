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
    "address-group": "Address groups",
    "address-scope": "Address scopes",
    "allowed-address-pairs": "Allowed address pairs",
    "availability_zone": "Availability zones",
    "availability_zone_filter": "Filters of availability zones",
    "binding": "The hosts of ports",
    "default-subnetpools": "Default subnet pools",
    "dns-integration": "DNS names of ports, and domains of networks",
    "empty-string-filtering": "Filters with an empty value",
    "expose-port-forwarding-in-fip": "Port forwardings in a floating IP's view",
    "ext-gw-mode": "Source NAT that can be turned off",
    "external-net": "External networks",
    "extra_dhcp_opt": "Extra DHCP options",
    "extraroute": "Static routes on routers",
    "extraroute-atomic": "Adding and removing single routes",
    "filter-validation": "Refusal of unknown filters",
    "floating-ip-port-forwarding": "Port forwarding",
    "floating-ip-port-forwarding-description": "Descriptions of port forwardings",
    "floating-ip-port-forwarding-port-ranges": "Forwarding of port ranges",
    "ip-substring-filtering": "Ports by part of an address",
    "net-mtu": "Network MTU",
    "net-mtu-writable": "Network MTU that can be set",
    "network-ip-availability": "Use of each network's addresses",
    "network_availability_zone": "Availability zones of networks",
    "pagination": "Pagination",
    "port-mac-address-regenerate": "A new MAC address for a port",
    "port-security": "Port security",
    "port-security-groups-filtering": "Ports by security group",
    "project-id": "project_id beside tenant_id",
    "provider": "Provider networks",
    "quota-check-limit": "Refusal of a limit below the use",
    "quota_details": "Quota usage",
    "quotas": "Quotas",
    "rbac-address-group": "Shared address groups",
    "rbac-address-scope": "Shared address scopes",
    "rbac-policies": "RBAC policies",
    "rbac-security-groups": "Shared security groups",
    "rbac-subnetpool": "Shared subnet pools",
    "revision-if-match": "If-Match on revision numbers",
    "router": "Routers and floating IPs",
    "router_availability_zone": "Availability zones of routers",
    "security-group": "Security groups",
    "security-groups-remote-address-group": "Rules about address groups",
    "security-groups-shared-filtering": "Security groups by whether they are shared",
    "sort-key-validation": "Refusal of unknown sort keys",
    "sorting": "Sorting",
    "standard-attr-description": "Descriptions",
    "standard-attr-revisions": "Revision numbers",
    "standard-attr-tag": "Tags",
    "standard-attr-timestamp": "Timestamps",
    "subnet-external-network": "Whether a subnet's network is external",
    "subnet_allocation": "Subnet pools",
    "subnetpool-prefix-ops": "Adding and removing a pool's prefixes",
    "tag-creation": "Tags in the request that creates a resource",
    "tag-ports-during-bulk-creation": "Tags of ports that are created in bulk",
}
_UPDATED = "2026-01-01T00:00:00-00:00"  # Clients need a date, and compare none.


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
    return {
        "extension": {
            "alias": alias,
            "name": name,
            "description": name,
            "links": [],
            "updated": _UPDATED,
        }
    }


@routes.get("/v2.0/availability_zones", allow=READER)
def index_zones(call: Call[object]) -> Json:
    zones = [{"name": ZONE, "resource": x, "state": "available"} for x in ("network", "router")]
    matching = call.query.matching(zones, "name", "resource", "state")
    call.query.refuse_ignored()
    return {"availability_zones": matching}
