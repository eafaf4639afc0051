from collections.abc import Sequence

import sqlalchemy as sa
from msgspec import Struct

from skerry.core.fields import Json
from skerry.core.json_columns import has_item
from skerry.http import filters
from skerry.http.filters import Filter
from skerry.http.listing import Listing
from skerry.http.routes import MEMBER, READER, Routes
from skerry.share import networks, security_services
from skerry.share.api.common import ShareCall, inexact, times
from skerry.share.tables import NETWORKS, SUBNETS, ShareNetwork, ShareSubnet

routes = Routes("/v2")

_NETWORK = "/share-networks/{network_id}"
_SUBNET = _NETWORK + "/subnets/{subnet_id}"


class Attachment(Struct):
    security_service_id: str


def _by_subnet(name: str) -> Filter:
    having = sa.select(SUBNETS.c.share_network_id)
    return lambda text: NETWORKS.c.id.in_(having.where(filters.equals(SUBNETS.c[name])(text)))


_LISTING = Listing(
    NETWORKS,
    "name description project_id",
    filters={
        **{
            name: _by_subnet(name)
            for name in ("neutron_net_id", "neutron_subnet_id", "cidr", "ip_version")
        },
        "security_service_id": lambda text: has_item(NETWORKS.c.security_service_ids, text),
        "created_since": filters.at_least(NETWORKS.c.created_at),
        "created_before": filters.at_most(NETWORKS.c.created_at),
    },
    later_filters={"2.36": inexact(NETWORKS)},
)


@routes.get("/share-networks", allow=READER)
def index(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(NETWORKS))
    return page.reply(call, "share_networks", [{"id": n.id, "name": n.name} for n in page.rows])


@routes.get("/share-networks/detail", allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _LISTING.page(call, call.scope(NETWORKS))
    return page.reply(call, "share_networks", _views(call, page.rows))


@routes.post("/share-networks", allow=MEMBER, envelope="share_network")
def create(call: ShareCall, body: networks.NewNetwork) -> Json:
    return _reply(call, networks.create(call, body))


@routes.get(_NETWORK, allow=READER)
def show(call: ShareCall, network_id: str) -> Json:
    return _reply(call, call.owned(NETWORKS, network_id))


@routes.put(_NETWORK, allow=MEMBER, envelope="share_network")
def update(call: ShareCall, network_id: str, body: networks.NetworkChanges) -> Json:
    return _reply(call, networks.update(call, network_id, body))


@routes.delete(_NETWORK, allow=MEMBER, status=202)
def delete(call: ShareCall, network_id: str) -> None:
    networks.delete(call, network_id)


@routes.action(_NETWORK, "add_security_service", allow=MEMBER, status=200)
def add_security_service(call: ShareCall, network_id: str, body: Attachment) -> Json:
    return _reply(call, security_services.attach(call, network_id, body.security_service_id))


@routes.action(_NETWORK, "remove_security_service", allow=MEMBER, status=200)
def remove_security_service(call: ShareCall, network_id: str, body: Attachment) -> Json:
    return _reply(call, security_services.detach(call, network_id, body.security_service_id))


@routes.get(f"{_NETWORK}/subnets", since="2.51", allow=READER)
def index_subnets(call: ShareCall, network_id: str) -> Json:
    found = SUBNETS.all(call.tx, share_network_id=call.owned(NETWORKS, network_id).id)
    return {"share_network_subnets": [_whole_subnet(call, subnet) for subnet in found]}


@routes.post(f"{_NETWORK}/subnets", since="2.51", allow=MEMBER, envelope="share-network-subnet")
def create_subnet(call: ShareCall, network_id: str, body: networks.NewSubnet) -> Json:
    return {
        "share_network_subnet": _whole_subnet(call, networks.add_subnet(call, network_id, body))
    }


@routes.get(_SUBNET, since="2.51", allow=READER)
def show_subnet(call: ShareCall, network_id: str, subnet_id: str) -> Json:
    subnet = networks.get_subnet(call, network_id, subnet_id)
    return {"share_network_subnet": _whole_subnet(call, subnet)}


@routes.delete(_SUBNET, since="2.51", allow=MEMBER, status=202)
def delete_subnet(call: ShareCall, network_id: str, subnet_id: str) -> None:
    networks.delete_subnet(call, network_id, subnet_id)


def _reply(call: ShareCall, network: ShareNetwork) -> Json:
    return {"share_network": _views(call, [network])[0]}


def _views(call: ShareCall, rows: Sequence[ShareNetwork]) -> list[Json]:
    subnets = SUBNETS.grouped(call.tx, "share_network_id", (network.id for network in rows))
    return [
        {
            "id": network.id,
            "name": network.name,
            "description": network.description,
            "project_id": network.project_id,
            **times(network),
            **call.before("2.26", nova_net_id=None),
            **call.before("2.51", **_addressing(call, _default(subnets[network.id]))),
            **call.since(
                "2.51", share_network_subnets=[_subnet(call, s) for s in subnets[network.id]]
            ),
        }
        for network in rows
    ]


def _default(subnets: Sequence[ShareSubnet]) -> ShareSubnet | None:
    return next((subnet for subnet in subnets if subnet.zone is None), None)


def _whole_subnet(call: ShareCall, subnet: ShareSubnet) -> Json:
    network = NETWORKS.get(call.tx, subnet.share_network_id)
    return _subnet(call, subnet) | {
        "share_network_id": network.id,
        "share_network_name": network.name,
    }


def _subnet(call: ShareCall, subnet: ShareSubnet) -> Json:
    return {
        "id": subnet.id,
        "availability_zone": subnet.zone,
        **times(subnet),
        **_addressing(call, subnet),
    }


def _addressing(call: ShareCall, subnet: ShareSubnet | None) -> Json:
    return {
        "neutron_net_id": subnet and subnet.neutron_net_id,
        "neutron_subnet_id": subnet and subnet.neutron_subnet_id,
        "cidr": subnet and subnet.cidr,
        "ip_version": subnet and subnet.ip_version,
        "network_type": None,
        "segmentation_id": None,
        **call.since("2.18", gateway=subnet and subnet.gateway),
        **call.since("2.20", mtu=subnet and subnet.mtu),
    }
