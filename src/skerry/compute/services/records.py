"""Enabling and disabling a compute service. A disabled host gets no new guests."""

from typing import Literal

from skerry.compute.api_common import Body
from skerry.compute.service import ComputeContext
from skerry.compute.tables import DISABLED_HOSTS, DisabledHost
from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Name

BINARY = "nova-compute"


class ServiceChanges(Body):
    status: Literal["enabled", "disabled"] | None = None
    disabled_reason: Name | None = None


def update_service(ctx: ComputeContext, host: str, changes: ServiceChanges) -> None:
    if changes.disabled_reason and changes.status != "disabled":
        raise Invalid("A 'disabled_reason' needs the 'status' disabled.")
    if changes == ServiceChanges():
        raise Invalid("The body needs 'status' or 'forced_down'.")
    if changes.status:
        set_disabled(ctx, host, BINARY, changes.status == "disabled", changes.disabled_reason)


def set_disabled(
    ctx: ComputeContext, host: str, binary: str | None, disabled: bool, reason: str | None
) -> None:
    if binary is None:
        raise Invalid("The body needs 'binary', the name of the service's program.")
    if host not in ctx.service.hosts or binary != BINARY:
        raise NotFound(f"There is no service {binary} on a host {host}.")
    DISABLED_HOSTS.delete_all(ctx.tx, id=host)
    if disabled:
        DISABLED_HOSTS.insert(ctx.tx, DisabledHost(id=host, reason=reason))
