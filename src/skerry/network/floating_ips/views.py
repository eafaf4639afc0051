"""How floating IPs are shown and filtered."""

from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.network.api_common import Collection, NetworkCall, columns_of
from skerry.network.tables import FLOATING_IPS, FloatingIp

_COLUMNS = [
    "floating_network_id",
    "floating_ip_address",
    "port_id",
    "fixed_ip_address",
    "router_id",
]

_STATUS = sa.case((FLOATING_IPS.c.port_id.is_(None), "DOWN"), else_="ACTIVE")


def _details(call: NetworkCall, rows: Sequence[FloatingIp]) -> list[Json]:
    return [
        columns_of(floating, *_COLUMNS) | {"status": _status(call, floating)} for floating in rows
    ]


def _status(call: NetworkCall, floating: FloatingIp) -> str:
    if floating.router_id is None:
        return "DOWN"
    return "ERROR" if floating.router_id in call.service.failures else "ACTIVE"


FLOATING_IP_VIEWS = Collection(
    "floatingip", FLOATING_IPS, _details, _COLUMNS, {"status": lambda text: _STATUS.in_([text])}
)
