"""The routes of /os-services and /os-availability-zone."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall
from skerry.compute.services.records import (
    ForceDown,
    ServiceChanges,
    set_disabled,
    set_forced_down,
    update_service,
)
from skerry.compute.services.views import find_view, service_views, status_reply, zone_views
from skerry.core.errors import Conflict
from skerry.core.fields import Json
from skerry.http import service_routes
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import KnownParameters, Routes

routes = Routes("/v2.1")

_SERVICE = "/os-services/{service_id}"
_PARAMETERS = KnownParameters(mv.STRICT_REQUESTS, ["binary", "host"])


@routes.get("/os-availability-zone", allow=READER)
def index_zones(call: ComputeCall) -> Json:
    return {"availabilityZoneInfo": [zone | {"hosts": None} for zone in zone_views(call)]}


@routes.get("/os-availability-zone/detail", allow=ADMIN)
def index_zones_in_detail(call: ComputeCall) -> Json:
    return {"availabilityZoneInfo": zone_views(call)}


@routes.get("/os-services", allow=ADMIN, only=_PARAMETERS)
def index(call: ComputeCall) -> Json:
    return {"services": call.query.matching(service_views(call), "binary", "host")}


@routes.put("/os-services/force-down", since=mv.FORCED_DOWN, until=mv.SERVICE_UUIDS, allow=ADMIN)
def force_down(call: ComputeCall, body: ForceDown) -> Json:
    return status_reply({"host": body.host, "forced_down": set_forced_down(call, body)})


@routes.put(_SERVICE, since=mv.SERVICE_UUIDS, allow=ADMIN)
def update(call: ComputeCall, service_id: str, body: ServiceChanges) -> Json:
    update_service(call, _view(call, service_id)["host"], body)
    return {"service": _view(call, service_id)}


@routes.delete(_SERVICE, allow=ADMIN, status=204)
def delete(call: ComputeCall, service_id: str) -> None:
    host = _view(call, service_id)["host"]
    raise Conflict(f"The service of {host} goes when that host leaves its node's settings.")


def _view(call: ComputeCall, service_id: str) -> Json:
    return find_view(call, service_views(call), service_id, "service")


service_routes.add_routes(routes, set_disabled, status_reply, until=mv.SERVICE_UUIDS)
