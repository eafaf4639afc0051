"""The routes of nodes: /skerry/v1/nodes."""

import msgspec

from skerry.core.errors import NotFound
from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.policy import ADMIN
from skerry.http.routes import Routes
from skerry.node import status
from skerry.node.cloud import Cloud
from skerry.node.drain.api import drain_view
from skerry.node.drain.tables import DRAINS
from skerry.node.status_reply import Node

routes = Routes("/v1")


@routes.get("/nodes", allow=ADMIN)
def index(call: Call[Cloud]) -> Json:
    return {"nodes": [_view(call, node) for node in status.nodes(call.service)]}


@routes.get("/nodes/{node}", allow=ADMIN)
def show(call: Call[Cloud], node: str) -> Json:
    for each in status.nodes(call.service):
        if each.name == node:
            return {"node": _view(call, each)}
    raise NotFound(f"There is no node '{node}'.")


def _view(call: Call[Cloud], node: Node) -> Json:
    backends = status.backends(call.service, call.tx)
    drain = DRAINS.find(call.tx, node.name)
    return {
        "id": node.name,
        **msgspec.to_builtins(node),
        "backends": msgspec.to_builtins([x for x in backends if x.zone and x.node == node.name]),
        "drain": drain_view(call, drain) if drain else None,
    }
