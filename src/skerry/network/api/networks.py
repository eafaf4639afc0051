from collections.abc import Sequence

from skerry.core.fields import Json
from skerry.http import filters
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import networks, plans
from skerry.network.api.common import Collection, NetworkCall, columns_of
from skerry.network.tables import NETWORKS, SUBNETS, Network

routes = Routes("/v2.0")

_COLUMNS = ["shared", "mtu", "port_security_enabled"]


@routes.get("/networks", allow=READER)
def index(call: NetworkCall) -> Json:
    provider = call.query.text("provider:physical_network") if call.caller.is_admin else None
    return _NETWORKS.index(call, *([NETWORKS.c.provider == provider] if provider else []))


@routes.post("/networks", allow=MEMBER, status=201, envelope="network", bulk=True)
def create(call: NetworkCall, body: networks.NewNetwork) -> Json:
    return _NETWORKS.reply(call, networks.create(call, body))


@routes.get("/networks/{network_id}", allow=READER)
def show(call: NetworkCall, network_id: str) -> Json:
    return _NETWORKS.show(call, network_id)


@routes.put("/networks/{network_id}", allow=MEMBER, envelope="network")
def update(call: NetworkCall, network_id: str, body: networks.NetworkChanges) -> Json:
    return _NETWORKS.reply(call, networks.update(call, network_id, body))


@routes.delete("/networks/{network_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, network_id: str) -> None:
    networks.delete(call, network_id)


def _details(call: NetworkCall, rows: Sequence[Network]) -> list[Json]:
    subnets = SUBNETS.grouped(call.tx, "network_id", (network.id for network in rows))
    return [
        columns_of(network, *_COLUMNS)
        | {
            "status": "ACTIVE" if _works(call, network) else "DOWN",
            "admin_state_up": True,
            "router:external": network.external,
            "subnets": [subnet.id for subnet in subnets[network.id]],
        }
        | call.for_admin(
            {
                "provider:network_type": "flat" if network.provider else "local",
                "provider:physical_network": network.provider,
                "provider:segmentation_id": None,
            }
        )
        for network in rows
    ]


def _works(call: NetworkCall, network: Network) -> bool:
    return not (call.service.backend.blockers or plans.uplink_id(network) in call.service.troubles)


_NETWORKS = Collection(
    "network",
    NETWORKS,
    _details,
    _COLUMNS,
    {"router:external": filters.equals(NETWORKS.c.external)},
)
