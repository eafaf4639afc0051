"""A back end as JSON: as a service, as a host, in its zone, and by its capabilities."""

from collections import Counter, defaultdict

import sqlalchemy as sa

from skerry.core.fields import Json
from skerry.core.table import PreparedQuery
from skerry.host.requirements import blockers
from skerry.http.times import to_microsecond
from skerry.storage.api import views as storage_views
from skerry.storage.pools import StorageBackend
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall
from skerry.volume.drivers.protocol import VolumeDriver
from skerry.volume.extra_specs import MULTIATTACH, PROVISIONING_TYPE, REPLICATION_ENABLED
from skerry.volume.services.lookup import BACKUP_BINARY, BINARY, backup_nodes, backup_service_id
from skerry.volume.tables import BACKEND_STATES, SNAPSHOTS, VOLUMES, Snapshot, Volume

_ALL_PROJECTS = "(total)"
_PREFIX = sa.bindparam("prefix", type_=sa.Text)
_ON_BACKEND: dict[str, PreparedQuery[Volume] | PreparedQuery[Snapshot]] = {
    noun: table.prepare(sa.func.substr(table.c.pool, 1, sa.func.length(_PREFIX)) == _PREFIX)
    for noun, table in (("volume", VOLUMES), ("snapshot", SNAPSHOTS))
}
_EXTRA_SPEC_PROPERTIES = {
    MULTIATTACH: ("boolean", "Lets several consumers attach a volume at once."),
    REPLICATION_ENABLED: ("boolean", "Keeps an asynchronous copy in the replication target."),
    PROVISIONING_TYPE: ("string", "thick takes all of a volume's space at once."),
}


def services(call: VolumeCall) -> list[Json]:
    backups = (_backup_service(call, *each) for each in sorted(backup_nodes(call.service).items()))
    return [*_volume_services(call), *backups]


def status_reply(fields: Json) -> Json:
    """Render the reply to enabling or disabling a service."""
    disabled = fields["status"] == "disabled"
    cleared = {} if disabled else {"disabled_reason": None}
    binary = BINARY if "@" in fields["host"] else BACKUP_BINARY
    return fields | {"binary": binary, "service": "", "disabled": disabled, **cleared}


def zones(call: VolumeCall) -> list[Json]:
    available = {
        row["zone"]
        for row in _volume_services(call)
        if (row["state"], row["status"]) == ("up", "enabled")
    }
    return [
        {"zoneName": zone, "zoneState": {"available": zone in available}}
        for zone in call.service.pools.zones
    ]


def hosts(call: VolumeCall) -> list[Json]:
    return [
        {
            "host_name": row["host"],
            "service": row["binary"],
            "zone": row["zone"],
            "service-status": "available" if row["state"] == "up" else "unavailable",
            "service-state": row["status"],
            "last-update": row["updated_at"],
        }
        for row in services(call)
    ]


def host_usage(call: VolumeCall, host: str, backend: str) -> list[Json]:
    """Total a back end's volumes and snapshots, for all projects and then for each."""
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter, {_ALL_PROJECTS: Counter()})
    for noun, query in _ON_BACKEND.items():
        for row in query.all(call.tx, prefix=f"{backend}#"):
            for project in (_ALL_PROJECTS, row.project_id):
                totals[project].update({f"{noun}_count": 1, f"total_{noun}_gb": row.size})
    keys = ("volume_count", "total_volume_gb", "snapshot_count", "total_snapshot_gb")
    return [
        {"resource": {"host": host, "project": project, **{key: str(total[key]) for key in keys}}}
        for project, total in totals.items()
    ]


def capabilities(call: VolumeCall, backend: StorageBackend[VolumeDriver]) -> Json:
    target = call.service.settings_of(backend.name).replication_target
    return {
        "namespace": f"OS::Storage::Capabilities::{call.service.pools.host(backend.name)}",
        "volume_backend_name": backend.name.rpartition("@")[2],
        "vendor_name": "Skerry",
        "driver_version": call.service.cluster.own.version,
        "storage_protocol": backend.capabilities["storage_protocol"],
        "description": call.outside(backend.driver.describe),
        "replication_targets": [target] if backend.capabilities[REPLICATION_ENABLED] else [],
        "properties": {
            key: {"title": key, "type": kind, "description": text}
            for key, (kind, text) in _EXTRA_SPEC_PROPERTIES.items()
        },
        **dict.fromkeys(("pool_name", "display_name", "visibility")),
    }


def _volume_services(call: VolumeCall) -> list[Json]:
    return [_service(call, backend) for backend in call.service.pools.backends.values()]


def _backup_service(call: VolumeCall, node: str, zone: str) -> Json:
    """A node knows whether it has restic itself, but of another only whether that is up."""
    cluster, state = call.service.cluster, BACKEND_STATES.get(call.tx, backup_service_id(node))
    needed = call.service.backups.repository.requirements if node == cluster.name else ()
    outage = "; ".join(f"{each.problem} ({each.remedy})" for each in blockers(needed))
    return {
        "binary": BACKUP_BINARY,
        "host": node,
        "zone": zone,
        "status": "disabled" if state.disabled else "enabled",
        "state": "down" if outage or cluster.is_down(node) else "up",
        "disabled_reason": state.disabled_reason or outage or None,
        "updated_at": to_microsecond(call.tx.now),
        **call.versioned(since=mv.CLUSTERS, cluster=None),
    }


def _service(call: VolumeCall, backend: StorageBackend[VolumeDriver]) -> Json:
    row = storage_views.service(call, backend, BINARY)
    state = BACKEND_STATES.get(call.tx, backend.name)
    if state.is_closed:
        row |= {"status": "disabled", "disabled_reason": state.disabled_reason}
    replicates = backend.capabilities[REPLICATION_ENABLED]
    return row | {
        "frozen": state.frozen,
        "replication_status": "enabled" if replicates else "disabled",
        "active_backend_id": None,
        **call.versioned(since=mv.CLUSTERS, cluster=None),
        **call.versioned(since=mv.BACKEND_STATE, backend_state=row["state"]),
    }
