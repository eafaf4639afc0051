"""Back ends, as Cinder's services, hosts and zones."""

from collections import Counter, defaultdict

from msgspec import Struct

from skerry.core.errors import NotFound, as_invalid
from skerry.core.fields import Json, Name
from skerry.http.routes import ADMIN, READER, Routes
from skerry.storage.api import views
from skerry.volume import microversions as mv
from skerry.volume import orders, specs
from skerry.volume.api.common import VolumeCall
from skerry.volume.tables import SNAPSHOTS, VOLUMES

routes = Routes("/v3")

_BINARY = "cinder-volume"


class Host(Struct):
    host: str


class Service(Host):
    binary: str = _BINARY


class Reason(Service, kw_only=True):
    disabled_reason: Name


@routes.get("/os-availability-zone", allow=READER)
def index_zones(call: VolumeCall) -> Json:
    usable = {row["zone"] for row in _services(call) if _is_usable(row)}
    zones = [
        {"zoneName": zone, "zoneState": {"available": zone in usable}}
        for zone in call.service.pools.zones
    ]
    return {"availabilityZoneInfo": zones}


@routes.get("/os-services", allow=ADMIN)
def index_services(call: VolumeCall) -> Json:
    host = call.query.text("host")
    rows = (
        row for row in _services(call) if host in (None, row["host"], row["host"].partition("@")[0])
    )
    return {"services": [row for row in rows if call.query.admits(row, "binary")]}


@routes.put("/os-services/enable", allow=ADMIN)
def enable(call: VolumeCall, body: Service) -> Json:
    return _switch(call, body, disabled=False, reason=None) | {"disabled_reason": None}


@routes.put("/os-services/disable", allow=ADMIN)
def disable(call: VolumeCall, body: Service) -> Json:
    return _switch(call, body, disabled=True, reason=None)


@routes.put("/os-services/disable-log-reason", allow=ADMIN)
def disable_with_reason(call: VolumeCall, body: Reason) -> Json:
    reason = body.disabled_reason
    return _switch(call, body, disabled=True, reason=reason) | {"disabled_reason": reason}


@routes.put("/os-services/freeze", allow=ADMIN)
@routes.put("/os-services/thaw", allow=ADMIN)
def freeze_or_thaw(call: VolumeCall, body: Host) -> None:
    with as_invalid():
        orders.give(call, body.host, frozen="freeze" in call.path)


@routes.get("/os-hosts", allow=ADMIN)
def index_hosts(call: VolumeCall) -> Json:
    hosts = [
        {
            "host_name": row["host"],
            "service": row["binary"],
            "zone": row["zone"],
            "service-status": "available" if row["state"] == "up" else "unavailable",
            "service-state": row["status"],
            "last-update": row["updated_at"],
        }
        for row in _services(call)
    ]
    return {"hosts": [row for row in hosts if call.query.admits(row, "zone")]}


@routes.get("/os-hosts/{host}", allow=ADMIN)
def show_host(call: VolumeCall, host: str) -> Json:
    prefix = f"{orders.backend_at(call.service, host)}#"
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter, {"(total)": Counter()})
    for noun, table in (("volume", VOLUMES), ("snapshot", SNAPSHOTS)):
        for row in table.all(call.tx, table.c.pool.startswith(prefix, autoescape=True)):
            for project in ("(total)", row.project_id):
                totals[project].update({f"{noun}_count": 1, f"total_{noun}_gb": row.size})
    keys = ("volume_count", "total_volume_gb", "snapshot_count", "total_snapshot_gb")
    rows = [
        {"host": host, "project": project, **{key: str(own[key]) for key in keys}}
        for project, own in totals.items()
    ]
    return {"host": [{"resource": row} for row in rows]}


def _services(call: VolumeCall) -> list[Json]:
    rows = []
    for backend in call.service.pools.backends.values():
        row, state = views.service(call, backend, _BINARY), orders.state(call.tx, backend.name)
        if state.disabled or state.frozen:
            row |= {"status": "disabled", "disabled_reason": state.disabled_reason}
        replicates = backend.capabilities[specs.REPLICATED]
        row |= {
            "frozen": state.frozen,
            "replication_status": "enabled" if replicates else "disabled",
            "active_backend_id": None,
        }
        rows.append(
            row
            | call.versioned(since=mv.V3_7, cluster=None)
            | call.versioned(since=mv.V3_49, backend_state=row["state"])
        )
    return rows


def _is_usable(service: Json) -> bool:
    return (service["state"], service["status"]) == ("up", "enabled")


def _switch(call: VolumeCall, named: Service, *, disabled: bool, reason: str | None) -> Json:
    if named.binary != _BINARY:
        raise NotFound(f"There is no service {named.binary}. Every one is a {_BINARY}.")
    orders.give(call, named.host, disabled=disabled, disabled_reason=reason)
    status = "disabled" if disabled else "enabled"
    return {
        "host": named.host,
        "binary": _BINARY,
        "service": "",
        "disabled": disabled,
        "status": status,
    }
