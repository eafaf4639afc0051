"""The routes of port forwardings."""

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.http.filters import Filter
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.api_common import Collection, NetworkCall, if_match, is_text
from skerry.network.floating_ips.views import forwarding_view
from skerry.network.port_forwardings.records import (
    ForwardingFields,
    NewForwarding,
    create_forwarding,
    delete_forwarding,
    get_forwarding,
    update_forwarding,
)
from skerry.network.tables import FLOATING_IPS, PORT_FORWARDINGS

routes = Routes("/v2.0")

_ALL = "/floatingips/{floating_id}/port_forwardings"
_ONE = _ALL + "/{forwarding_id}"


def _has_range(name: str) -> Filter:
    first, last = (sa.cast(PORT_FORWARDINGS.c[each], sa.Text) for each in (name, f"last_{name}"))
    return is_text(first + ":" + last)


_VIEWS = Collection(
    "port_forwarding",
    PORT_FORWARDINGS,
    lambda _, rows: list(map(forwarding_view, rows)),
    ["protocol", "internal_port_id", "internal_ip_address", "internal_port", "external_port"],
    lambda _: {f"{name}_range": _has_range(name) for name in ("internal_port", "external_port")},
)


@routes.get(_ALL, allow=READER)
def index(call: NetworkCall, floating_id: str) -> Json:
    floating = call.owned(FLOATING_IPS, floating_id)
    return _VIEWS.index(call, PORT_FORWARDINGS.c.floatingip_id == floating.id)


@routes.post(_ALL, allow=MEMBER, status=201, envelope="port_forwarding")
def create(call: NetworkCall, floating_id: str, body: NewForwarding) -> Json:
    return _VIEWS.reply(call, create_forwarding(call, floating_id, body))


@routes.get(_ONE, allow=READER)
def show(call: NetworkCall, floating_id: str, forwarding_id: str) -> Json:
    return _VIEWS.reply(call, get_forwarding(call, floating_id, forwarding_id))


@routes.put(_ONE, allow=MEMBER, envelope="port_forwarding")
def update(call: NetworkCall, floating_id: str, forwarding_id: str, body: ForwardingFields) -> Json:
    forwarding = get_forwarding(call, floating_id, if_match(call, PORT_FORWARDINGS, forwarding_id))
    return _VIEWS.reply(call, update_forwarding(call, forwarding, body))


@routes.delete(_ONE, allow=MEMBER, status=204)
def delete(call: NetworkCall, floating_id: str, forwarding_id: str) -> None:
    forwarding = get_forwarding(call, floating_id, if_match(call, PORT_FORWARDINGS, forwarding_id))
    delete_forwarding(call, forwarding)
