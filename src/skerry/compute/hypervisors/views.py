"""Hypervisors as JSON. Each has the name and the state of its host's service."""

import json
from collections.abc import Sequence
from contextlib import suppress

import sqlalchemy as sa

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall
from skerry.compute.backends import Host
from skerry.compute.drivers.protocol import HostInfo
from skerry.compute.scheduler.capacity import host_candidates
from skerry.compute.services.views import service_views
from skerry.compute.tables import DISK, RAM, SERVERS, VCPUS
from skerry.core.errors import DriverError, Invalid, Unavailable, translate_error
from skerry.core.fields import Json
from skerry.core.table import stable_id
from skerry.placement.capacity import Measure

_NAME = "hypervisor_hostname"
_FIGURES = (
    *("vcpus", "vcpus_used", "memory_mb", "memory_mb_used", "free_ram_mb", "local_gb"),
    *("local_gb_used", "free_disk_gb", "disk_available_least", "running_vms", "current_workload"),
)


def hypervisor_views(call: ComputeCall) -> list[Json]:
    has_uuids = call.at_least(mv.SERVICE_UUIDS)
    return [
        {
            "id": stable_id(f"hypervisor {service['host']}") if has_uuids else service["id"],
            _NAME: service["host"],
            "state": service["state"],
            "status": service["status"],
        }
        for service in service_views(call)
    ]


def hypervisor_detail_views(call: ComputeCall, views: Sequence[Json]) -> list[Json]:
    hosts = [call.service.hosts[view[_NAME]] for view in views]
    infos = call.outside(lambda: {host.name: _ask(host) for host in hosts})
    services = {each["host"]: each for each in service_views(call)}
    figures = {} if call.at_least(mv.NO_HYPERVISOR_STATISTICS) else _figures(call)
    cluster, details = call.service.cluster, []
    for view, host in zip(views, hosts, strict=True):
        info, service = infos.get(host.name) or HostInfo(), services[host.name]
        details.append(
            {
                **view,
                "hypervisor_type": info.kind,
                "hypervisor_version": info.version,
                "host_ip": cluster.host_of(host.node) if cluster.is_joined else "127.0.0.1",
                "service": {key: service[key] for key in ("id", "host", "disabled_reason")},
                **({"cpu_info": _cpu_info(call, info), **figures[host.name]} if figures else {}),
                **call.versioned(since=mv.NO_HYPERVISOR_STATISTICS, uptime=info.uptime),
            }
        )
    return details


def uptime_view(call: ComputeCall, view: Json) -> Json:
    with translate_error(Unavailable, Invalid):
        info = call.outside(call.service.hypervisor(view[_NAME]).describe_host)
    return view | {"uptime": info.uptime}


def statistics_view(call: ComputeCall) -> Json:
    """Add up the hosts that are enabled."""
    figures = _figures(call)
    enabled = [figures[v[_NAME]] for v in hypervisor_views(call) if v["status"] == "enabled"]
    totals = {name: sum(each[name] for each in enabled) for name in _FIGURES}
    return {"count": len(enabled), **totals}


def with_servers(call: ComputeCall, views: Sequence[Json]) -> list[Json]:
    servers = SERVERS.grouped(call.tx, "host", (view[_NAME] for view in views))
    listed = ([{"name": s.id, "uuid": s.id} for s in servers[view[_NAME]]] for view in views)
    return [
        view | ({"servers": own} if own or call.at_least(mv.STRICT_REQUESTS) else {})
        for view, own in zip(views, listed, strict=True)
    ]


def _ask(host: Host) -> HostInfo | None:
    """A host that does not answer is still listed."""
    with suppress(Unavailable, DriverError):
        return host.usable().describe_host()
    return None


def _cpu_info(call: ComputeCall, info: HostInfo) -> Json | str:
    fields = {"arch": info.architecture, "model": info.cpu_model, "features": info.cpu_features}
    return fields if call.at_least(mv.CPU_INFO_OBJECT) else json.dumps(fields)


def _figures(call: ComputeCall) -> dict[str, Json]:
    """Return what each host has and has promised, as the scheduler counts it."""
    host = SERVERS.c.host
    counted = sa.select(host, sa.func.count(), sa.func.count(SERVERS.c.operation_id)).group_by(host)
    servers = {name: (total, busy) for name, total, busy in call.tx.connection.execute(counted)}
    figures = {}
    for candidate in host_candidates(call.service, call.tx):
        vcpus, ram, disk = (candidate.spaces[unit] for unit in (VCPUS, RAM, DISK))
        total, busy = servers.get(candidate.name, (0, 0))
        figures[candidate.name] = {
            "vcpus": _whole(vcpus.total),
            "vcpus_used": _whole(vcpus.provisioned),
            "memory_mb": _whole(ram.total),
            "memory_mb_used": _whole(ram.provisioned),
            "free_ram_mb": _whole(ram.total) - _whole(ram.provisioned),
            "local_gb": _whole(disk.total),
            "local_gb_used": _whole(disk.provisioned),
            "free_disk_gb": _whole(disk.total) - _whole(disk.provisioned),
            "disk_available_least": _whole(disk.free),
            "running_vms": total,
            "current_workload": busy,
        }
    return figures


def _whole(measure: Measure) -> int:
    return round(measure) if isinstance(measure, int | float) else 0
