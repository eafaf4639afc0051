import re
from collections.abc import Sequence

import sqlalchemy as sa
from msgspec import Struct

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.core.json_columns import has_item
from skerry.core.table import Condition
from skerry.http import filters
from skerry.http.filters import Filter
from skerry.http.listing import Listing, Page
from skerry.http.routes import ADMIN, MEMBER, READER, Routes
from skerry.http.times import to_microsecond
from skerry.share import microversions as mv
from skerry.share import networks, security_services
from skerry.share.api.common import NewStatus, ShareCall, inexact, times
from skerry.share.tables import NETWORKS, SERVERS, SUBNETS, ShareNetwork, ShareSubnet

routes = Routes("/v2")

_NETWORK = "/share-networks/{network_id}"
_SUBNET = _NETWORK + "/subnets/{subnet_id}"


class Attachment(Struct):
    security_service_id: str


class Replacement(Struct):
    current_service_id: str
    new_service_id: str


def _by_day(make: Filter) -> Filter:
    def by_day(text: str) -> Condition:
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", text):
            raise Invalid(f"Share networks are filtered by a date, YYYY-MM-DD, and not '{text}'.")
        return make(text)

    return by_day


def _by_subnet(name: str) -> Filter:
    having = sa.select(SUBNETS.c.share_network_id)
    return lambda text: NETWORKS.c.id.in_(having.where(filters.equals(SUBNETS.c[name])(text)))


_LISTING = Listing(
    NETWORKS,
    ["name", "description", "project_id"],
    filters={
        **{
            name: _by_subnet(name)
            for name in (
                "neutron_net_id",
                "neutron_subnet_id",
                "cidr",
                "ip_version",
                "network_type",
                "segmentation_id",
            )
        },
        "security_service_id": lambda text: has_item(NETWORKS.c.security_service_ids, text),
        "created_since": _by_day(filters.at_least(NETWORKS.c.created_at)),
        "created_before": _by_day(filters.at_most(NETWORKS.c.created_at)),
        **filters.versioned(inexact(NETWORKS), since=mv.V2_36, ignored=True),
    },
)


@routes.get("/share-networks", allow=READER)
def index(call: ShareCall) -> Json:
    page = _page(call)
    return page.reply(call, "share_networks", [{"id": n.id, "name": n.name} for n in page.rows])


@routes.get("/share-networks/detail", allow=READER)
def index_in_detail(call: ShareCall) -> Json:
    page = _page(call)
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


@routes.action(_NETWORK, "update_security_service", since=mv.V2_63, allow=MEMBER)
def replace_security_service(call: ShareCall, network_id: str, body: Replacement) -> Json:
    old_id, new_id = body.current_service_id, body.new_service_id
    return _reply(call, security_services.replace(call, network_id, old_id, new_id))


@routes.action(_NETWORK, "add_security_service_check", since=mv.V2_63, allow=MEMBER)
@routes.action(_NETWORK, "update_security_service_check", since=mv.V2_63, allow=MEMBER)
def check_security_services(call: ShareCall, network_id: str) -> Json:
    network = call.owned(NETWORKS, network_id)
    return {"compatible": SERVERS.first(call.tx, share_network_id=network.id) is None}


@routes.action(_NETWORK, "reset_status", since=mv.V2_63, allow=ADMIN)
def reset_status(call: ShareCall, network_id: str, body: NewStatus) -> None:
    call.owned(NETWORKS, network_id)
    if body.status != "active":
        raise Invalid("A share network is never changed while in use, so it is always active.")


@routes.get(f"{_NETWORK}/subnets", since=mv.V2_51, allow=READER)
def index_subnets(call: ShareCall, network_id: str) -> Json:
    found = SUBNETS.all(call.tx, share_network_id=call.owned(NETWORKS, network_id).id)
    return {"share_network_subnets": [_whole_subnet(call, subnet) for subnet in found]}


@routes.post(f"{_NETWORK}/subnets", since=mv.V2_51, allow=MEMBER, envelope="share-network-subnet")
def create_subnet(call: ShareCall, network_id: str, body: networks.NewSubnet) -> Json:
    return {
        "share_network_subnet": _whole_subnet(call, networks.add_subnet(call, network_id, body))
    }


@routes.get(_SUBNET, since=mv.V2_51, allow=READER)
def show_subnet(call: ShareCall, network_id: str, subnet_id: str) -> Json:
    subnet = networks.get_subnet(call, network_id, subnet_id)
    return {"share_network_subnet": _whole_subnet(call, subnet)}


@routes.delete(_SUBNET, since=mv.V2_51, allow=MEMBER, status=202)
def delete_subnet(call: ShareCall, network_id: str, subnet_id: str) -> None:
    networks.delete_subnet(call, network_id, subnet_id)


def _page(call: ShareCall) -> Page[ShareNetwork]:
    """Naming a project is enough to see its networks, and only an administrator can."""
    if call.caller.is_admin and call.query.text("project_id"):
        return _LISTING.page(call)
    return _LISTING.page(call, call.scope(NETWORKS))


def _reply(call: ShareCall, network: ShareNetwork) -> Json:
    return {"share_network": _views(call, [network])[0]}


def _views(call: ShareCall, rows: Sequence[ShareNetwork]) -> list[Json]:
    ids = [network.id for network in rows]
    subnets = SUBNETS.grouped(call.tx, "share_network_id", ids)
    hosted = SERVERS.grouped(call.tx, "share_network_id", ids)
    return [
        {
            "id": network.id,
            "name": network.name,
            "description": network.description,
            "project_id": network.project_id,
            "created_at": to_microsecond(network.created_at),
            "updated_at": network.edited_at and to_microsecond(network.edited_at),
            **call.versioned(
                since=mv.V2_63,
                status="active",
                security_service_update_support=not hosted[network.id],
            ),
            **call.versioned(until=mv.V2_26, nova_net_id=None),
            **call.versioned(until=mv.V2_51, **_addressing(call, _default(subnets[network.id]))),
            **call.versioned(
                since=mv.V2_51,
                share_network_subnets=[_subnet(call, s) for s in subnets[network.id]],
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
        "network_type": subnet and subnet.network_type,
        "segmentation_id": subnet and subnet.segmentation_id,
        **call.versioned(since=mv.V2_18, gateway=subnet and subnet.gateway),
        **call.versioned(since=mv.V2_20, mtu=subnet and subnet.mtu),
    }
