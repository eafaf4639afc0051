"""Usage as JSON. As in Nova, all of a server's hours count with the flavor that it had last."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from skerry.compute.tables import Server
from skerry.core.fields import Json
from skerry.http.times import to_microsecond


class Period(NamedTuple):
    start: datetime
    stop: datetime


def usage_view(servers: Sequence[Server], period: Period, now: datetime, *, detailed: bool) -> Json:
    """Add up servers of one project."""
    usages = [_server_usage(server, period, now) for server in servers]
    return {
        "tenant_id": servers[0].project_id,
        "start": to_microsecond(period.start),
        "stop": to_microsecond(period.stop),
        "total_hours": sum(usage["hours"] for usage in usages),
        **{
            f"total_{size}_usage": sum(usage[size] * usage["hours"] for usage in usages)
            for size in ("vcpus", "memory_mb", "local_gb")
        },
        **({"server_usages": usages} if detailed else {}),
    }


def _server_usage(server: Server, period: Period, now: datetime) -> Json:
    launched, ended = server.launched_at, server.terminated_at
    assert launched, "a server that never ran has no usage"
    within = min(ended or period.stop, period.stop) - max(launched, period.start)
    return {
        "instance_id": server.id,
        "name": server.name,
        "tenant_id": server.project_id,
        "flavor": server.flavor.name,
        "vcpus": server.vcpus,
        "memory_mb": server.ram,
        "local_gb": server.flavor.disk + server.ephemeral,
        "state": "terminated" if ended else server.state,
        "started_at": to_microsecond(launched),
        "ended_at": ended and to_microsecond(ended),
        "uptime": int(((ended or now) - launched).total_seconds()),
        "hours": max(0, within.total_seconds()) / 3600,
    }
