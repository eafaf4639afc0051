"""Enabling and disabling a compute service. A disabled host gets no new guests."""

from skerry.compute.service import ComputeContext
from skerry.compute.tables import DISABLED_HOSTS, DisabledHost
from skerry.core.errors import Invalid, NotFound

BINARY = "nova-compute"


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
