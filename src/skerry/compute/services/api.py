"""The routes of /os-services and /os-availability-zone."""

from msgspec import Struct

from skerry.compute.api_common import ComputeCall
from skerry.compute.services.records import BINARY, disable_service, enable_service
from skerry.compute.services.views import service_views, zone_views
from skerry.core.fields import Json, Name
from skerry.http.routes import ADMIN, READER, Routes

routes = Routes("/v2.1")


class ServiceName(Struct):
    host: str
    binary: str


class DisableReason(ServiceName):
    disabled_reason: Name


@routes.get("/os-availability-zone", allow=READER)
def index_zones(call: ComputeCall) -> Json:
    return {"availabilityZoneInfo": [zone | {"hosts": None} for zone in zone_views(call)]}


@routes.get("/os-availability-zone/detail", allow=ADMIN)
def index_zones_in_detail(call: ComputeCall) -> Json:
    return {"availabilityZoneInfo": zone_views(call)}


@routes.get("/os-services", allow=ADMIN)
def index(call: ComputeCall) -> Json:
    return {
        "services": [row for row in service_views(call) if call.query.admits(row, "binary", "host")]
    }


@routes.put("/os-services/enable", allow=ADMIN)
def enable(call: ComputeCall, body: ServiceName) -> Json:
    enable_service(call, body.host, body.binary)
    return {"service": {"host": body.host, "binary": BINARY, "status": "enabled"}}


@routes.put("/os-services/disable", allow=ADMIN)
def disable(call: ComputeCall, body: ServiceName) -> Json:
    disable_service(call, body.host, body.binary, None)
    return {"service": {"host": body.host, "binary": BINARY, "status": "disabled"}}


@routes.put("/os-services/disable-log-reason", allow=ADMIN)
def disable_with_reason(call: ComputeCall, body: DisableReason) -> Json:
    disable_service(call, body.host, body.binary, body.disabled_reason)
    service = {"host": body.host, "binary": BINARY, "status": "disabled"}
    return {"service": service | {"disabled_reason": body.disabled_reason}}
