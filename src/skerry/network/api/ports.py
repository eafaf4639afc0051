from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.core.json_columns import has_item
from skerry.core.table import Condition
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import ports
from skerry.network.api.common import Collection, NetworkCall, columns_of
from skerry.network.tables import ADDRESSES, PORTS, Address, Port

routes = Routes("/v2.0")

_COLUMNS = [
    "network_id",
    "mac_address",
    "device_id",
    "device_owner",
    "admin_state_up",
    "port_security_enabled",
]
_STATUS = sa.case((PORTS.c.bound & PORTS.c.admin_state_up, "ACTIVE"), else_="DOWN")


@routes.get("/ports", allow=READER)
def index(call: NetworkCall) -> Json:
    return _PORTS.index(call, _addressed(call.query.values.get("fixed_ips", [])))


@routes.post("/ports", allow=MEMBER, status=201, envelope="port", bulk=True)
def create(call: NetworkCall, body: ports.NewPort) -> Json:
    return _PORTS.reply(call, ports.create(call, body))


@routes.get("/ports/{port_id}", allow=READER)
def show(call: NetworkCall, port_id: str) -> Json:
    return _PORTS.show(call, port_id)


@routes.put("/ports/{port_id}", allow=MEMBER, envelope="port")
def update(call: NetworkCall, port_id: str, body: ports.PortChanges) -> Json:
    return _PORTS.reply(call, ports.update(call, port_id, body))


@routes.delete("/ports/{port_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, port_id: str) -> None:
    ports.delete(call, port_id)


def fixed_ips_view(held: Iterable[Address]) -> list[Json]:
    return [{"subnet_id": address.subnet_id, "ip_address": address.ip} for address in held]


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


def _details(call: NetworkCall, rows: Sequence[Port]) -> list[Json]:
    held = ADDRESSES.grouped(call.tx, "port_id", (port.id for port in rows))
    return [
        columns_of(port, *_COLUMNS, "security_groups")
        | {
            "fixed_ips": fixed_ips_view(held[port.id]),
            "status": "ACTIVE" if port.bound and port.admin_state_up else "DOWN",
            "allowed_address_pairs": [
                {"ip_address": ip, "mac_address": mac} for ip, mac in port.allowed_address_pairs
            ],
            "extra_dhcp_opts": [],
        }
        for port in rows
    ]


_PORTS = Collection(
    "port",
    PORTS,
    _details,
    _COLUMNS,
    {
        "status": lambda text: _STATUS.in_([text]),
        "security_groups": lambda text: has_item(PORTS.c.security_groups, text),
    },
)
