from collections.abc import Sequence

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http.routes import MEMBER, READER, Routes
from skerry.network import floating_ips
from skerry.network.api.common import Collection, NetworkCall, columns_of
from skerry.network.tables import FLOATING_IPS, FloatingIp

routes = Routes("/v2.0")

_COLUMNS = [
    "floating_network_id",
    "floating_ip_address",
    "port_id",
    "fixed_ip_address",
    "router_id",
]
_STATUS = sa.case((FLOATING_IPS.c.port_id.is_(None), "DOWN"), else_="ACTIVE")


@routes.get("/floatingips", allow=READER)
def index(call: NetworkCall) -> Json:
    return _FLOATING_IPS.index(call)


@routes.post("/floatingips", allow=MEMBER, status=201, envelope="floatingip")
def create(call: NetworkCall, body: floating_ips.NewFloatingIp) -> Json:
    return _FLOATING_IPS.reply(call, floating_ips.create(call, body))


@routes.get("/floatingips/{floating_id}", allow=READER)
def show(call: NetworkCall, floating_id: str) -> Json:
    return _FLOATING_IPS.show(call, floating_id)


@routes.put("/floatingips/{floating_id}", allow=MEMBER, envelope="floatingip")
def update(call: NetworkCall, floating_id: str, body: floating_ips.FloatingIpChanges) -> Json:
    return _FLOATING_IPS.reply(call, floating_ips.update(call, floating_id, body))


@routes.delete("/floatingips/{floating_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, floating_id: str) -> None:
    floating_ips.delete(call, floating_id)


def _details(call: NetworkCall, rows: Sequence[FloatingIp]) -> list[Json]:
    return [
        columns_of(floating, *_COLUMNS) | {"status": _status(call, floating)} for floating in rows
    ]


def _status(call: NetworkCall, floating: FloatingIp) -> str:
    if floating.router_id is None:
        return "DOWN"
    return "ERROR" if floating.router_id in call.service.troubles else "ACTIVE"


_FLOATING_IPS = Collection(
    "floatingip", FLOATING_IPS, _details, _COLUMNS, {"status": lambda text: _STATUS.in_([text])}
)
