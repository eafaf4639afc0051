from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.core.table import Condition
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import ownership, ports
from skerry.network.api.common import NetworkCall, described, listing
from skerry.network.tables import ADDRESSES, PORTS, Port

routes = Routes("/v2.0")

_LISTING = listing(
    PORTS,
    "network_id mac_address device_id device_owner",
    {"status": lambda text: sa.case((PORTS.c.bound, "ACTIVE"), else_="DOWN") == text},
)


@routes.get("/ports", allow=READER)
def index(call: NetworkCall) -> Json:
    addressed = _addressed(call.query.values.get("fixed_ips", []))
    page = _LISTING.page(call, ownership.visible(call.caller, PORTS), addressed)
    return page.reply(call, "ports", _views(call, page.rows))


@routes.post("/ports", allow=MEMBER, status=201, envelope="port")
def create(call: NetworkCall, body: ports.NewPort) -> Json:
    return _reply(call, ports.create(call, body))


@routes.get("/ports/{port_id}", allow=READER)
def show(call: NetworkCall, port_id: str) -> Json:
    return _reply(call, call.owned(PORTS, port_id))


@routes.put("/ports/{port_id}", allow=MEMBER, envelope="port")
def update(call: NetworkCall, port_id: str, body: ports.PortChanges) -> Json:
    return _reply(call, ports.update(call, port_id, body))


@routes.delete("/ports/{port_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, port_id: str) -> None:
    ports.delete(call, port_id)


def _addressed(terms: Sequence[str]) -> Condition:
    """Read "ip_address=A" and "subnet_id=S". Values of one key are alternatives."""
    columns = {"ip_address": ADDRESSES.c.ip, "subnet_id": ADDRESSES.c.subnet_id}
    wanted: dict[str, list[str]] = {}
    for key, _, value in (term.partition("=") for term in terms):
        if key not in columns:
            raise Invalid(f"'fixed_ips' filters by {' or '.join(columns)}, not by '{key}'.")
        wanted.setdefault(key, []).append(value)
    matching = [columns[key].in_(values) for key, values in wanted.items()]
    return PORTS.c.id.in_(sa.select(ADDRESSES.c.port_id).where(*matching)) if terms else sa.true()


def _reply(call: NetworkCall, port: Port) -> Json:
    return {"port": _views(call, [port])[0]}


def _views(call: NetworkCall, rows: Sequence[Port]) -> list[Json]:
    held = ADDRESSES.grouped(call.tx, "port_id", (port.id for port in rows))
    return [
        described(port)
        | {
            "network_id": port.network_id,
            "mac_address": port.mac_address,
            "fixed_ips": [{"subnet_id": a.subnet_id, "ip_address": a.ip} for a in held[port.id]],
            "device_id": port.device_id,
            "device_owner": port.device_owner,
            "status": "ACTIVE" if port.bound else "DOWN",
            "admin_state_up": True,
            "port_security_enabled": False,
            "security_groups": [],
        }
        for port in rows
    ]
