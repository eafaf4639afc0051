"""The routes of floating IPs."""

from skerry.core.fields import Json
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.network.api_common import NetworkCall, if_match
from skerry.network.floating_ips.records import (
    FloatingIpChanges,
    NewFloatingIp,
    create_floating_ip,
    delete_floating_ip,
    update_floating_ip,
)
from skerry.network.floating_ips.views import (
    FLOATING_IP_VIEWS,
)
from skerry.network.tables import FLOATING_IPS

routes = Routes("/v2.0")


@routes.get("/floatingips", allow=READER)
def index(call: NetworkCall) -> Json:
    return FLOATING_IP_VIEWS.index(call)


@routes.post("/floatingips", allow=MEMBER, status=201, envelope="floatingip")
def create(call: NetworkCall, body: NewFloatingIp) -> Json:
    return FLOATING_IP_VIEWS.reply(call, create_floating_ip(call, body))


@routes.get("/floatingips/{floating_id}", allow=READER)
def show(call: NetworkCall, floating_id: str) -> Json:
    return FLOATING_IP_VIEWS.show(call, floating_id)


@routes.put("/floatingips/{floating_id}", allow=MEMBER, envelope="floatingip")
def update(call: NetworkCall, floating_id: str, body: FloatingIpChanges) -> Json:
    return FLOATING_IP_VIEWS.reply(
        call, update_floating_ip(call, if_match(call, FLOATING_IPS, floating_id), body)
    )


@routes.delete("/floatingips/{floating_id}", allow=MEMBER, status=204)
def delete(call: NetworkCall, floating_id: str) -> None:
    delete_floating_ip(call, if_match(call, FLOATING_IPS, floating_id))
