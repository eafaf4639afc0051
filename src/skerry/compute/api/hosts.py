from skerry.compute.service import ComputeService
from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.routes import ADMIN, READER, Routes
from skerry.http.services import service_state

routes = Routes("/v2.1")


@routes.get("/os-availability-zone", allow=READER)
@routes.get("/os-availability-zone/detail", allow=ADMIN)
def index_zones(call: Call[ComputeService]) -> Json:
    hosts = call.service.hosts.values()
    working = {host.settings.availability_zone for host in hosts if not host.outage}
    zones = [
        {"zoneName": zone, "zoneState": {"available": zone in working}, "hosts": None}
        for zone in call.service.zones
    ]
    return {"availabilityZoneInfo": zones}


@routes.get("/os-services", allow=ADMIN)
def index_services(call: Call[ComputeService]) -> Json:
    rows: list[Json] = [
        {
            "id": number,
            "binary": "nova-compute",
            "host": host.name,
            "zone": host.settings.availability_zone,
            **service_state(host, call.tx.now),
        }
        for number, host in enumerate(call.service.hosts.values(), 1)
    ]
    return {"services": [row for row in rows if call.query.admits(row, "binary host")]}
