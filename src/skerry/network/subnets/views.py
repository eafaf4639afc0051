"""How subnets are shown and filtered."""

from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.network.api_common import Collection, NetworkCall, columns_of, routes_view
from skerry.network.tables import SUBNETS, Subnet

_COLUMNS = [
    "network_id",
    "cidr",
    "ip_version",
    "gateway_ip",
    "enable_dhcp",
    "ipv6_address_mode",
    "ipv6_ra_mode",
    "subnetpool_id",
]


def _details(call: NetworkCall, rows: Sequence[Subnet]) -> list[Json]:
    return [
        columns_of(subnet, *_COLUMNS, "dns_nameservers")
        | {
            "allocation_pools": [{"start": a, "end": b} for a, b in subnet.allocation_pools],
            "host_routes": routes_view(subnet.host_routes),
            "service_types": [],
        }
        for subnet in rows
    ]


SUBNET_VIEWS = Collection("subnet", SUBNETS, _details, _COLUMNS)
