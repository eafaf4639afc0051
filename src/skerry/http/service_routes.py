"""What Nova's and Cinder's /os-services have alike: a service's state, and enabling it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Unpack

from msgspec import Struct

from skerry.core.backend import Backend
from skerry.core.fields import Json, Name
from skerry.http.call import Call
from skerry.http.policy import ADMIN
from skerry.http.routes import Options, Routes
from skerry.http.times import to_microsecond


class ServiceName(Struct):
    host: str
    binary: str | None = None  # Nova requires it, and Cinder does not.


class DisableReason(ServiceName, kw_only=True):
    disabled_reason: Name


def add_routes(
    routes: Routes,
    set_disabled: Callable[[Call[Any], str, str | None, bool, str | None], None],
    render: Callable[[Json], Json],
    **options: Unpack[Options],
) -> None:
    """Add the routes that enable and disable a service.

    `set_disabled` is given the host, the binary, whether to disable it, and the reason. `render`
    turns the fields that every reply has into the service's own reply.
    """

    def change(call: Call[object], name: ServiceName, status: str, reason: str | None) -> Json:
        set_disabled(call, name.host, name.binary, status == "disabled", reason)
        told = {"disabled_reason": reason} if reason else {}
        return render({"host": name.host, "status": status, **told})

    @routes.put("/os-services/enable", allow=ADMIN, **options)
    def enable(call: Call[object], body: ServiceName) -> Json:
        return change(call, body, "enabled", None)

    @routes.put("/os-services/disable", allow=ADMIN, **options)
    def disable(call: Call[object], body: ServiceName) -> Json:
        return change(call, body, "disabled", None)

    @routes.put("/os-services/disable-log-reason", allow=ADMIN, **options)
    def disable_with_reason(call: Call[object], body: DisableReason) -> Json:
        return change(call, body, "disabled", body.disabled_reason)


def service_state(backend: Backend[object], now: datetime) -> Json:
    """Render the fields of a back end's row in a list of services."""
    return {
        "status": "enabled",
        "state": "down" if backend.outage else "up",
        "disabled_reason": backend.outage,
        "updated_at": to_microsecond(now),
    }
