"""How subnets are shown and filtered."""

from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http.filters import Filter
from skerry.network import ownership
from skerry.network.api_common import Collection, NetworkCall, columns_of, is_flag, routes_view
from skerry.network.tables import NETWORKS, SUBNETS, Subnet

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
    outside = NETWORKS.all(call.tx, id={subnet.network_id for subnet in rows}, external=True)
    return [
        columns_of(subnet, *_COLUMNS, "dns_nameservers")
        | {
            "allocation_pools": [{"start": a, "end": b} for a, b in subnet.allocation_pools],
            "host_routes": routes_view(subnet.host_routes),
            "router:external": any(each.id == subnet.network_id for each in outside),
            "service_types": [],
        }
        for subnet in rows
    ]


def _filters(call: NetworkCall) -> dict[str, Filter]:
    networks, shared = sa.select(NETWORKS.c.id), ownership.granted(call.caller.project_id, NETWORKS)
    return {
        **is_flag("shared", SUBNETS.c.network_id.in_(networks.where(shared))),
        **is_flag("router:external", SUBNETS.c.network_id.in_(networks.where(NETWORKS.c.external))),
    }


SUBNET_VIEWS = Collection("subnet", SUBNETS, _details, _COLUMNS, _filters)
