"""Enabling and disabling a compute service. A disabled host gets no new guests."""

from skerry.compute.service import ComputeContext
from skerry.compute.tables import DISABLED_HOSTS, DisabledHost
from skerry.core.errors import NotFound

BINARY = "nova-compute"


def enable_service(ctx: ComputeContext, host: str, binary: str) -> None:
    if host not in ctx.service.hosts or binary != BINARY:
        raise NotFound(f"There is no service {binary} on a host {host}.")
    DISABLED_HOSTS.delete_all(ctx.tx, id=host)


def disable_service(ctx: ComputeContext, host: str, binary: str, reason: str | None) -> None:
    enable_service(ctx, host, binary)
    DISABLED_HOSTS.insert(ctx.tx, DisabledHost(id=host, reason=reason))
