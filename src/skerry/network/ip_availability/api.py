"""The routes of IP availability."""

from collections.abc import Sequence
from ipaddress import ip_address, ip_network

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.core.json_columns import is_among
from skerry.core.prepared import Prepared
from skerry.http.listing import Listing
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.network.api_common import NetworkCall
from skerry.network.tables import ADDRESSES, NETWORKS, SUBNETS, Network, Subnet

routes = Routes("/v2.0")

_LISTING = Listing(
    NETWORKS,
    ["project_id"],
    aliases={"network_id": "id", "network_name": "name", "tenant_id": "project_id"},
    order="created_at:asc",
)
_COUNT_ADDRESSES = Prepared(
    sa.select(ADDRESSES.c.subnet_id, sa.func.count())
    .where(is_among(ADDRESSES.c.subnet_id, "subnet_ids"))
    .group_by(ADDRESSES.c.subnet_id)
)


@routes.get("/network-ip-availabilities", allow=ADMIN)
def index(call: NetworkCall) -> Json:
    version = call.query.number("ip_version")
    having = NETWORKS.c.id.in_(
        sa.select(SUBNETS.c.network_id).where(SUBNETS.c.ip_version == version)
    )
    page = _LISTING.page(call, narrowed=[] if version is None else [having])
    return page.reply(call, "network_ip_availabilities", _views(call, page.rows, version))


@routes.get("/network-ip-availabilities/{network_id}", allow=ADMIN)
def show(call: NetworkCall, network_id: str) -> Json:
    return {"network_ip_availability": _views(call, [NETWORKS.get(call.tx, network_id)], None)[0]}


def _views(call: NetworkCall, networks: Sequence[Network], version: int | None) -> list[Json]:
    subnets = SUBNETS.grouped(call.tx, "network_id", (network.id for network in networks))
    subnet_ids = [subnet.id for own in subnets.values() for subnet in own]
    used: dict[str, int] = dict(call.tx.run(_COUNT_ADDRESSES, {"subnet_ids": subnet_ids}))

    def view(network: Network) -> Json:
        parts = [
            _subnet_view(subnet, used.get(subnet.id, 0))
            for subnet in subnets[network.id]
            if version in (None, subnet.ip_version)
        ]
        return {
            "network_id": network.id,
            "network_name": network.name,
            "project_id": network.project_id,
            "tenant_id": network.project_id,
            "subnet_ip_availability": parts,
        } | {key: sum(part[key] for part in parts) for key in ("total_ips", "used_ips")}

    return list(map(view, networks))


def _subnet_view(subnet: Subnet, used: int) -> Json:
    pooled = sum(int(ip_address(b)) - int(ip_address(a)) + 1 for a, b in subnet.allocation_pools)
    return {
        "subnet_id": subnet.id,
        "subnet_name": subnet.name,
        "cidr": subnet.cidr,
        "ip_version": subnet.ip_version,
        "total_ips": pooled or ip_network(subnet.cidr).num_addresses,
        "used_ips": used,
    }
