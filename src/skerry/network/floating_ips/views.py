"""How floating IPs are shown and filtered."""

from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http.filters import Filter
from skerry.network.api_common import Collection, NetworkCall, columns_of, is_text
from skerry.network.tables import FLOATING_IPS, FloatingIp

_COLUMNS = [
    "floating_network_id",
    "floating_ip_address",
    "port_id",
    "fixed_ip_address",
    "router_id",
]


def _details(call: NetworkCall, rows: Sequence[FloatingIp]) -> list[Json]:
    return [
        columns_of(floating, *_COLUMNS) | {"status": _status(call, floating)} for floating in rows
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
