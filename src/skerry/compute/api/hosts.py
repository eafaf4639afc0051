from msgspec import Struct

from skerry.compute import hosts
from skerry.compute.api.common import ComputeCall
from skerry.compute.hosts import BINARY
from skerry.compute.tables import DISABLED_HOSTS
from skerry.core.fields import Json, Name
from skerry.http.routes import ADMIN, READER, Routes
from skerry.http.services import service_state

routes = Routes("/v2.1")


class ServiceName(Struct):
    host: str
    binary: str


class Disabling(ServiceName):
    disabled_reason: Name


@routes.get("/os-availability-zone", allow=READER)
def index_zones(call: ComputeCall) -> Json:
    zones = index_zones_in_detail(call)["availabilityZoneInfo"]
    return {"availabilityZoneInfo": [zone | {"hosts": None} for zone in zones]}


@routes.get("/os-availability-zone/detail", allow=ADMIN)
def index_zones_in_detail(call: ComputeCall) -> Json:
    services, zones = _services(call), []
    for zone in call.service.zones:
        states = {
            row["host"]: {
                "available": row["state"] == "up",
                "active": row["status"] == "enabled",
                "updated_at": row["updated_at"],
            }
            for row in services
            if row["zone"] == zone
        }
        usable = any(state["available"] and state["active"] for state in states.values())
        listed = {host: {BINARY: state} for host, state in states.items()}
        zones.append({"zoneName": zone, "zoneState": {"available": usable}, "hosts": listed})
    return {"availabilityZoneInfo": zones}


@routes.get("/os-services", allow=ADMIN)
def index_services(call: ComputeCall) -> Json:
    return {
        "services": [row for row in _services(call) if call.query.admits(row, "binary", "host")]
    }


@routes.put("/os-services/enable", allow=ADMIN)
def enable(call: ComputeCall, body: ServiceName) -> Json:
    hosts.enable(call, body.host, body.binary)
    return {"service": {"host": body.host, "binary": BINARY, "status": "enabled"}}


@routes.put("/os-services/disable", allow=ADMIN)
def disable(call: ComputeCall, body: ServiceName) -> Json:
    hosts.disable(call, body.host, body.binary, None)
    return {"service": {"host": body.host, "binary": BINARY, "status": "disabled"}}


@routes.put("/os-services/disable-log-reason", allow=ADMIN)
def disable_with_reason(call: ComputeCall, body: Disabling) -> Json:
    hosts.disable(call, body.host, body.binary, body.disabled_reason)
    service = {"host": body.host, "binary": BINARY, "status": "disabled"}
    return {"service": service | {"disabled_reason": body.disabled_reason}}


def _services(call: ComputeCall) -> list[Json]:
    disabled = {
        each.id: {"status": "disabled", "disabled_reason": each.reason}
        for each in DISABLED_HOSTS.all(call.tx)
    }
    return [
        {
            "id": number,
            "binary": BINARY,
            "host": host.name,
            "zone": host.settings.availability_zone,
            **service_state(host, call.tx.now),
            **disabled.get(host.name, {}),
        }
        for number, host in enumerate(call.service.hosts.values(), 1)
    ]
