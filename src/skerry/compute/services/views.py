"""Services and availability zones as JSON."""

from skerry.compute.api_common import ComputeCall
from skerry.compute.services.records import BINARY
from skerry.compute.tables import DISABLED_HOSTS
from skerry.core.fields import Json
from skerry.http.service_routes import service_state


def service_views(call: ComputeCall) -> list[Json]:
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


def zone_views(call: ComputeCall) -> list[Json]:
    """Render each zone with its hosts. A zone is available if one of them is up and enabled."""
    services, zones = service_views(call), []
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
        hosts = {host: {BINARY: state} for host, state in states.items()}
        zones.append({"zoneName": zone, "zoneState": {"available": usable}, "hosts": hosts})
    return zones


def status_reply(fields: Json) -> Json:
    """Render the reply to enabling or disabling a service."""
    return {"service": fields | {"binary": BINARY}}
