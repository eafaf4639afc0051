"""Disabling a compute service, and forcing it down. Either way its host gets no new guests."""

from typing import Literal

from skerry.compute.api_common import Body
from skerry.compute.service import ComputeContext
from skerry.compute.tables import DISABLED_HOSTS, FORCED_DOWN_HOSTS, DisabledHost, ForcedDownHost
from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Flag, Name, boolean

BINARY = "nova-compute"


class ServiceChanges(Body):
    status: Literal["enabled", "disabled"] | None = None
    disabled_reason: Name | None = None
    forced_down: Flag | None = None


class ForceDown(Body):
    host: Name
    binary: str
    forced_down: Flag


def update_service(ctx: ComputeContext, host: str, changes: ServiceChanges) -> None:
    if changes.disabled_reason and changes.status != "disabled":
        raise Invalid("A 'disabled_reason' needs the 'status' disabled.")
    if changes == ServiceChanges():
        raise Invalid("The body needs 'status' or 'forced_down'.")
    if changes.status:
        set_disabled(ctx, host, BINARY, changes.status == "disabled", changes.disabled_reason)
    if changes.forced_down is not None:
        set_forced_down(ctx, ForceDown(host, BINARY, changes.forced_down))


def set_forced_down(ctx: ComputeContext, body: ForceDown) -> bool:
    """Take an administrator's word that a host is off, so that its servers may be evacuated."""
    _require_service(ctx, body.host, body.binary)
    FORCED_DOWN_HOSTS.delete_all(ctx.tx, id=body.host)
    if is_down := boolean(body.forced_down, "forced_down"):
        FORCED_DOWN_HOSTS.insert(ctx.tx, ForcedDownHost(id=body.host))
    return is_down


def set_disabled(
    ctx: ComputeContext, host: str, binary: str | None, disabled: bool, reason: str | None
) -> None:
    _require_service(ctx, host, binary)
    DISABLED_HOSTS.delete_all(ctx.tx, id=host)
    if disabled:
        DISABLED_HOSTS.insert(ctx.tx, DisabledHost(id=host, reason=reason))


def _require_service(ctx: ComputeContext, host: str, binary: str | None) -> None:
    if binary is None:
        raise Invalid("The body needs 'binary', the name of the service's program.")
    if host not in ctx.service.hosts or binary != BINARY:
        raise NotFound(f"There is no service {binary} on a host {host}.")
