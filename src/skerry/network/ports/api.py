"""The routes of ports."""

from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.core.table import Condition
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.api_common import NetworkCall, if_match
from skerry.network.ports.records import NewPort, PortChanges, create_port, delete_port, update_port
from skerry.network.ports.views import PORT_VIEWS
from skerry.network.tables import ADDRESSES, PORTS

routes = Routes("/v2.0")


@routes.get("/ports", allow=READER)
def index(call: NetworkCall) -> Json:
    return PORT_VIEWS.index(call, _addressed(call.query.every("fixed_ips")))


@routes.post("/ports", allow=MEMBER, status=201, envelope="port", bulk=True)
def create(call: NetworkCall, body: NewPort) -> Json:
    return PORT_VIEWS.reply(call, create_port(call, body))


@routes.get("/ports/{port_id}", allow=READER)
def show(call: NetworkCall, port_id: str) -> Json:
    return PORT_VIEWS.show(call, port_id)


@routes.put("/ports/{port_id}", allow=MEMBER, envelope="port")
def update(call: NetworkCall, port_id: str, body: PortChanges) -> Json:
    return PORT_VIEWS.reply(call, update_port(call, if_match(call, PORTS, port_id), body))


@routes.delete("/ports/{port_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, port_id: str) -> None:
    delete_port(call, if_match(call, PORTS, port_id))


def _addressed(terms: Sequence[str]) -> Condition:
    """Read "ip_address=A" and the like. Values of one key are alternatives."""
    ip, subnet_id = ADDRESSES.c.ip, ADDRESSES.c.subnet_id
    wanted: dict[str, list[Condition]] = {}
    for key, _, value in (term.partition("=") for term in terms):
        matches = {
            "ip_address": ip == value.lower(),
            "ip_address_substr": ip.contains(value.lower(), autoescape=True),
            "subnet_id": subnet_id == value.lower(),
        }
        if key not in matches:
            raise Invalid(f"'fixed_ips' filters by {', '.join(matches)}, and not by '{key}'.")
        wanted.setdefault(key, []).append(matches[key])
    matching = [sa.or_(*alternatives) for alternatives in wanted.values()]
    return PORTS.c.id.in_(sa.select(ADDRESSES.c.port_id).where(*matching)) if terms else sa.true()
