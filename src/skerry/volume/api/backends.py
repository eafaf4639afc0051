"""Zones, services, hosts, pools, extensions and user messages."""

from collections import Counter, defaultdict
from importlib.metadata import version
from typing import Any

from msgspec import Struct

from skerry.core.errors import NotFound, as_invalid
from skerry.core.fields import Json, Name
from skerry.core.messages import Message
from skerry.http.listing import Listing
from skerry.http.routes import ADMIN, READER, Routes
from skerry.http.times import to_second
from skerry.storage.api import messages, views
from skerry.volume import orders, specs
from skerry.volume.api import attachments, groups, snapshots, volumes
from skerry.volume.api.common import VolumeCall
from skerry.volume.tables import SNAPSHOTS, VOLUME_TYPES, VOLUMES

routes = Routes("/v3")

_BINARY = "cinder-volume"
_EXTENSIONS = {
    "os-admin-actions": "AdminActions",
    "os-availability-zone": "AvailabilityZones",
    "os-hosts": "Hosts",
    "os-quota-class-sets": "QuotaClasses",
    "os-quota-sets": "Quotas",
    "os-services": "Services",
    "os-snapshot-manage": "SnapshotManage",
    "os-types-extra-specs": "TypesExtraSpecs",
    "os-volume-actions": "VolumeActions",
    "os-volume-manage": "VolumeManage",
    "os-volume-transfer": "VolumeTransfer",
    "os-volume-type-access": "VolumeTypeAccess",
    "OS-SCH-HNT": "SchedulerHints",
    "qos-specs": "Qos_specs_manage",
    "scheduler-stats": "Scheduler_stats",
}
_FILTERED: dict[str, Listing[Any]] = {
    "volume": volumes.LISTING,
    "snapshot": snapshots.LISTING,
    "group": groups.LISTING,
    "group_snapshot": groups.SNAPSHOT_LISTING,
    "attachment": attachments.LISTING,
    "message": messages.LISTING,
}


class Host(Struct):
    host: str


class Service(Host):
    binary: str = _BINARY


class Reason(Service, kw_only=True):
    disabled_reason: Name


def _message(message: Message) -> Json:
    shared = messages.view(message)
    kept = ("id", "request_id", "message_level", "user_message", "resource_type", "created_at")
    return {key: shared[key] for key in kept} | {
        "event_id": message.action,
        "resource_uuid": message.resource_id,
        "guaranteed_until": shared["expires_at"],
    }


message_routes = messages.routes_for("volume", "/v3", "3.3", _message)


@routes.get("/extensions", allow=READER)
def index_extensions(call: VolumeCall) -> Json:
    alike = {"description": "", "links": [], "updated": to_second(call.tx.now)}
    return {"extensions": [{"alias": k, "name": name, **alike} for k, name in _EXTENSIONS.items()]}


@routes.get("/resource_filters", since="3.33", allow=READER)
def index_filters(call: VolumeCall) -> Json:
    rows: list[Json] = [
        {"resource": name, "filters": sorted({*each.columns.split(), *each.aliases, *each.filters})}
        for name, each in _FILTERED.items()
    ]
    return {"resource_filters": [row for row in rows if call.query.admits(row, "resource")]}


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


@routes.get("/scheduler-stats/get_pools", allow=ADMIN)
def index_pools(call: VolumeCall) -> Json:
    wanted = {}
    if call.at_least("3.35") and (reference := call.query.text("volume_type")):
        wanted = specs.capabilities(VOLUME_TYPES.get(call.tx, call.caller, reference).extra_specs)
    rows = views.pools(call, wanted, detail=call.query.flag("detail"))
    return {"pools": [row for row in rows if call.query.admits(row, "name")]}


@routes.get("/capabilities/{host}", allow=ADMIN)
def show_capabilities(call: VolumeCall, host: str) -> Json:
    backend = call.service.pools.backends[orders.backend_at(call.service, host)]
    target = call.service.settings_of(backend.name).replication_target
    understood = {
        specs.MULTIATTACH: ("boolean", "Lets several consumers attach a volume at once."),
        specs.REPLICATED: ("boolean", "Keeps an asynchronous copy in the replication target."),
        specs.PROVISIONING: ("string", "thick takes all of a volume's space at once."),
    }
    return {
        "namespace": f"OS::Storage::Capabilities::{call.service.pools.host(backend.name)}",
        "volume_backend_name": backend.name.rpartition("@")[2],
        "vendor_name": "Skerry",
        "driver_version": version("skerry"),
        "storage_protocol": backend.capabilities["storage_protocol"],
        "description": backend.driver.describe(),
        "replication_targets": [target] if backend.capabilities[specs.REPLICATED] else [],
        "properties": {
            key: {"title": key, "type": kind, "description": text}
            for key, (kind, text) in understood.items()
        },
        **dict.fromkeys(("pool_name", "display_name", "visibility")),
    }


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
            row | call.since("3.7", cluster=None) | call.since("3.49", backend_state=row["state"])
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
