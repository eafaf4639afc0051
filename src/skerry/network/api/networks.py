from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import networks, ownership
from skerry.network.api.common import NetworkCall, described, listing
from skerry.network.tables import NETWORKS, SUBNETS, Network

routes = Routes("/v2.0")

_LISTING = listing(NETWORKS, "shared mtu", {"router:external": filters.equals(NETWORKS.c.external)})


@routes.get("/networks", allow=READER)
def index(call: NetworkCall) -> Json:
    page = _LISTING.page(call, ownership.visible(call.caller, NETWORKS))
    return page.reply(call, "networks", _views(call, page.rows))


@routes.post("/networks", allow=MEMBER, status=201, envelope="network")
def create(call: NetworkCall, body: networks.NewNetwork) -> Json:
    return _reply(call, networks.create(call, body))


@routes.get("/networks/{network_id}", allow=READER)
def show(call: NetworkCall, network_id: str) -> Json:
    return _reply(call, ownership.get(call.tx, call.caller, NETWORKS, network_id))


@routes.put("/networks/{network_id}", allow=MEMBER, envelope="network")
def update(call: NetworkCall, network_id: str, body: ownership.Renaming) -> Json:
    network = ownership.get_own(call, NETWORKS, network_id)
    return _reply(call, ownership.change(call.tx, NETWORKS, network, body))


@routes.delete("/networks/{network_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, network_id: str) -> None:
    networks.delete(call, network_id)


def _reply(call: NetworkCall, network: Network) -> Json:
    return {"network": _views(call, [network])[0]}


def _views(call: NetworkCall, rows: Sequence[Network]) -> list[Json]:
    subnets = SUBNETS.grouped(call.tx, "network_id", (network.id for network in rows))
    return [
        described(network)
        | {
            "status": "DOWN" if call.service.backend.gaps else "ACTIVE",
            "admin_state_up": True,
            "shared": network.shared,
            "router:external": network.external,
            "mtu": network.mtu,
            "subnets": [subnet.id for subnet in subnets[network.id]],
        }
        for network in rows
    ]
