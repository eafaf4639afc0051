"""The routes of services, hosts and availability zones."""

from skerry.core.fields import Json
from skerry.http import service_routes
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes
from skerry.storage.backend_states import backend_on_host
from skerry.volume.api_common import VolumeCall
from skerry.volume.services import views
from skerry.volume.services.records import (
    Host,
    set_disabled,
    set_frozen,
)

routes = Routes("/v3")


@routes.get("/os-availability-zone", allow=READER)
def index_zones(call: VolumeCall) -> Json:
    return {"availabilityZoneInfo": views.zones(call)}


@routes.get("/os-services", allow=ADMIN)
def index(call: VolumeCall) -> Json:
    host = call.query.text("host")
    on_host = (
        row
        for row in views.services(call)
        if host in (None, row["host"], row["host"].partition("@")[0])
    )
    return {"services": call.query.matching(on_host, "binary")}


service_routes.add_routes(routes, set_disabled, views.status_reply)


@routes.put("/os-services/freeze", allow=ADMIN)
def freeze(call: VolumeCall, body: Host) -> None:
    set_frozen(call, body.host, frozen=True)


@routes.put("/os-services/thaw", allow=ADMIN)
def thaw(call: VolumeCall, body: Host) -> None:
    set_frozen(call, body.host, frozen=False)


@routes.get("/os-hosts", allow=ADMIN)
def index_hosts(call: VolumeCall) -> Json:
    return {"hosts": call.query.matching(views.hosts(call), "zone")}


@routes.get("/os-hosts/{host}", allow=ADMIN)
def show_host(call: VolumeCall, host: str) -> Json:
    return {"host": views.host_usage(call, host, backend_on_host(call.service.pools, host))}
