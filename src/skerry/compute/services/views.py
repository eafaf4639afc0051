"""Services and availability zones as JSON."""

from collections.abc import Iterable

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall
from skerry.compute.services.records import BINARY
from skerry.compute.tables import DISABLED_HOSTS, FORCED_DOWN_HOSTS
from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json
from skerry.core.table import stable_id
from skerry.http import ids
from skerry.http.service_routes import service_state


def service_views(call: ComputeCall) -> list[Json]:
    disabled = {
        each.id: {"status": "disabled", "disabled_reason": each.reason}
        for each in DISABLED_HOSTS.all(call.tx)
    }
    forced_down = {each.id for each in FORCED_DOWN_HOSTS.all(call.tx)}
    zones, has_uuids = call.service.zones_by_host(call.tx), call.at_least(mv.SERVICE_UUIDS)
    return [
        {
            "id": stable_id(f"{BINARY} {host.name}") if has_uuids else number,
            "binary": BINARY,
            "host": host.name,
            "zone": zones[host.name],
            **service_state(host, call.tx.now),
            **disabled.get(host.name, {}),
            **({"state": "down"} if host.name in forced_down else {}),
            **call.versioned(since=mv.FORCED_DOWN, forced_down=host.name in forced_down),
        }
        for number, host in enumerate(call.service.hosts.values(), 1)
    ]


def zone_views(call: ComputeCall) -> list[Json]:
    """Render each zone with its hosts. A zone is available if one of them is up and enabled."""
    services, zones = service_views(call), []
    for zone in sorted({row["zone"] for row in services}):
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


def find_view(call: ComputeCall, views: Iterable[Json], wanted: str, noun: str) -> Json:
    """Return the service or the hypervisor that has an id, whose form depends on the version."""
    if call.at_least(mv.SERVICE_UUIDS) and not ids.is_uuid(wanted):
        raise Invalid(f"The id of a {noun} is a UUID, and '{wanted}' is not one.")
    for view in views:
        if str(view["id"]) == wanted:
            return view
    raise NotFound(f"{noun.capitalize()} {wanted} could not be found.")
