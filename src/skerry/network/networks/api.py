"""The routes of networks."""

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.api_common import NetworkCall, if_match
from skerry.network.networks.records import (
    NetworkChanges,
    NewNetwork,
    create_network,
    delete_network,
    update_network,
)
from skerry.network.networks.views import NETWORK_VIEWS
from skerry.network.tables import NETWORKS

routes = Routes("/v2.0")


@routes.get("/networks", allow=READER)
def index(call: NetworkCall) -> Json:
    return NETWORK_VIEWS.index(call)


@routes.post("/networks", allow=MEMBER, status=201, envelope="network", bulk=True)
def create(call: NetworkCall, body: NewNetwork) -> Json:
    return NETWORK_VIEWS.reply(call, create_network(call, body))


@routes.get("/networks/{network_id}", allow=READER)
def show(call: NetworkCall, network_id: str) -> Json:
    return NETWORK_VIEWS.show(call, network_id)


@routes.put("/networks/{network_id}", allow=MEMBER, envelope="network")
def update(call: NetworkCall, network_id: str, body: NetworkChanges) -> Json:
    return NETWORK_VIEWS.reply(
        call, update_network(call, if_match(call, NETWORKS, network_id), body)
    )


@routes.delete("/networks/{network_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, network_id: str) -> None:
    delete_network(call, if_match(call, NETWORKS, network_id))
