from skerry.core.fields import Json
from skerry.http.routes import ADMIN, READER, Routes
from skerry.storage.api import views
from skerry.storage.api.views import StorageCall

routes = Routes("/v3")


@routes.get("/os-availability-zone", allow=READER)
def index_zones(call: StorageCall) -> Json:
    pools = call.service.pools
    working = {backend.zone for backend in pools.backends.values() if not backend.outage}
    zones = [
        {"zoneName": zone, "zoneState": {"available": zone in working}} for zone in pools.zones
    ]
    return {"availabilityZoneInfo": zones}


@routes.get("/os-services", allow=ADMIN)
def index_services(call: StorageCall) -> Json:
    return {"services": views.services(call, "cinder-volume")}


@routes.get("/scheduler-stats/get_pools", allow=ADMIN)
def index_pools(call: StorageCall) -> Json:
    return {"pools": views.pools(call, {}, detail=call.query.flag("detail"))}
