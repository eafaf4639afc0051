"""The routes of a node's drain: /skerry/v1/nodes/NAME/drain."""

from collections.abc import Iterator

import msgspec

from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.image.tables import IMAGES
from skerry.network.tables import NETWORKS, ROUTERS
from skerry.node.cloud import Cloud
from skerry.node.drain.records import NewDrain, begin_drain, end_drain
from skerry.node.drain.tables import DRAINS, Drain

routes = Routes("/v1")

_DRAIN = "/nodes/{node}/drain"


@routes.put(_DRAIN, allow=ADMIN, status=202, envelope="drain")
def begin(call: Call[Cloud], node: str, body: NewDrain) -> Json:
    return {"drain": drain_view(call, begin_drain(call, node, body))}


@routes.get(_DRAIN, allow=ADMIN)
def show(call: Call[Cloud], node: str) -> Json:
    return {"drain": drain_view(call, DRAINS.get(call.tx, node))}


@routes.delete(_DRAIN, allow=ADMIN, status=204)
def end(call: Call[Cloud], node: str) -> None:
    end_drain(call, node)


def drain_view(call: Call[Cloud], drain: Drain) -> Json:
    return {
        "node": drain.id,
        "node_is_down": call.service.cluster.is_down(drain.id),
        "state": drain.state,
        "moves": msgspec.to_builtins(drain.moves),
        "warnings": list(_warnings(call, drain.id)),
    }


def _warnings(call: Call[Cloud], node: str) -> Iterator[str]:
    """Say what else will be missed while the node is off."""
    tx = call.tx
    if call.service.cluster.members[0].id == node and (
        ROUTERS.first(tx) or NETWORKS.first(tx, NETWORKS.c.provider.is_not(None))
    ):
        yield "It runs every router and provider uplink. Their traffic stops while it is off."
    if count := IMAGES.count(tx, node=node, status="active"):
        yield f"It received {count} of the images. Only nodes that have used one have a copy."
