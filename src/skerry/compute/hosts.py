"""Taking a host out of placement, and putting it back. Its guests run on."""

from skerry.compute.actions import ComputeContext
from skerry.compute.tables import DISABLED_HOSTS, DisabledHost
from skerry.core.errors import NotFound

BINARY = "nova-compute"


def enable(ctx: ComputeContext, host: str, binary: str) -> None:
    if host not in ctx.service.hosts or binary != BINARY:
        raise NotFound(f"There is no service {binary} on a host {host}.")
    DISABLED_HOSTS.delete_all(ctx.tx, id=host)


def disable(ctx: ComputeContext, host: str, binary: str, reason: str | None) -> None:
    enable(ctx, host, binary)
    DISABLED_HOSTS.insert(ctx.tx, DisabledHost(id=host, reason=reason))
