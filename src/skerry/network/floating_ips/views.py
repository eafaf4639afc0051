"""How floating IPs are shown and filtered."""

from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http.filters import Filter
from skerry.network.api_common import Collection, NetworkCall, columns_of, is_text
from skerry.network.tables import FLOATING_IPS, PORT_FORWARDINGS, FloatingIp, PortForwarding

_COLUMNS = [
    "floating_network_id",
    "floating_ip_address",
    "port_id",
    "fixed_ip_address",
    "router_id",
]


def forwarding_view(each: PortForwarding) -> Json:
    """A range has no single port."""
    sides = {
        "external": (each.external_port, each.last_external_port),
        "internal": (each.internal_port, each.last_internal_port),
    }
    return (
        columns_of(each, "id", "protocol", "internal_port_id", "internal_ip_address")
        | {
            f"{side}_port": first if first == last else None
            for side, (first, last) in sides.items()
        }
        | {f"{side}_port_range": f"{first}:{last}" for side, (first, last) in sides.items()}
    )


def _details(call: NetworkCall, rows: Sequence[FloatingIp]) -> list[Json]:
    forwardings = PORT_FORWARDINGS.grouped(call.tx, "floatingip_id", (each.id for each in rows))
    return [
        columns_of(floating, *_COLUMNS)
        | {
            "status": _status(call, floating),
            "port_forwardings": list(map(forwarding_view, forwardings[floating.id])),
            "dns_name": "",
            "dns_domain": "",
        }
        for floating in rows
    ]


def _status(call: NetworkCall, floating: FloatingIp) -> str:
    if floating.router_id is None:
        return "DOWN"
    return "ERROR" if floating.router_id in call.service.failures else "ACTIVE"


def _filters(call: NetworkCall) -> dict[str, Filter]:
    router_id = FLOATING_IPS.c.router_id
    failed = router_id.in_(list(call.service.failures))
    status = sa.case((router_id.is_(None), "DOWN"), (failed, "ERROR"), else_="ACTIVE")
    return {"status": is_text(status)}


FLOATING_IP_VIEWS = Collection("floatingip", FLOATING_IPS, _details, _COLUMNS, _filters)
