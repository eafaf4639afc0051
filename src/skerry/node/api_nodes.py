"""The routes of nodes: /skerry/v1/nodes."""

from collections.abc import Iterable, Sequence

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
from skerry.node.status_reply import BackendStatus, Node

routes = Routes("/v1")


@routes.get("/nodes", allow=ADMIN)
def index(call: Call[Cloud]) -> Json:
    return {"nodes": _views(call, status.nodes(call.service))}


@routes.get("/nodes/{node}", allow=ADMIN)
def show(call: Call[Cloud], node: str) -> Json:
    for each in status.nodes(call.service):
        if each.name == node:
            return {"node": _views(call, [each])[0]}
    raise NotFound(f"There is no node '{node}'.")


def _views(call: Call[Cloud], nodes: Iterable[Node]) -> list[Json]:
    backends = list(status.backends(call.service, call.tx))
    return [_view(call, node, backends) for node in nodes]


def _view(call: Call[Cloud], node: Node, backends: Sequence[BackendStatus]) -> Json:
    drain = DRAINS.find(call.tx, node.name)
    return {
        "id": node.name,
        **msgspec.to_builtins(node),
        "backends": msgspec.to_builtins([x for x in backends if x.zone and x.node == node.name]),
        "drain": drain_view(call, drain) if drain else None,
    }
