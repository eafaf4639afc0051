"""The routes of /os-services and /os-availability-zone."""

from skerry.compute.api_common import ComputeCall
from skerry.compute.services.records import set_disabled
from skerry.compute.services.views import service_views, status_reply, zone_views
from skerry.core.fields import Json
from skerry.http import service_routes
from skerry.http.policy import ADMIN, READER
from skerry.http.routes import Routes

routes = Routes("/v2.1")


@routes.get("/os-availability-zone", allow=READER)
def index_zones(call: ComputeCall) -> Json:
    return {"availabilityZoneInfo": [zone | {"hosts": None} for zone in zone_views(call)]}


@routes.get("/os-availability-zone/detail", allow=ADMIN)
def index_zones_in_detail(call: ComputeCall) -> Json:
    return {"availabilityZoneInfo": zone_views(call)}


@routes.get("/os-services", allow=ADMIN)
def index(call: ComputeCall) -> Json:
    return {
        "services": [
            row for row in service_views(call) if call.query.matches(row, "binary", "host")
        ]
    }


service_routes.add_routes(routes, set_disabled, status_reply)
