"""The zone and the host that a request asks for. An administrator may write ZONE:HOST."""

from skerry.compute.service import ComputeContext
from skerry.core.errors import Invalid
from skerry.placement.scheduler import require_zone


def requested_zone(ctx: ComputeContext, availability_zone: str | None) -> str | None:
    """Return the zone that the request names, if any. An unknown one is refused."""
    if zone := (availability_zone or "").partition(":")[0] or None:
        require_zone(zone, set(ctx.service.zones_by_host(ctx.tx).values()))
    return zone


def forced_host(availability_zone: str | None) -> str:
    return (availability_zone or "").partition(":")[2].strip(":").partition(":")[0]


def host_vetoes(ctx: ComputeContext, host: str | None) -> dict[str, str]:
    """If the request names a host, rule out all the others."""
    if not host:
        return {}
    ctx.caller.require_admin("choose a server's host")
    if host not in ctx.service.hosts:
        raise Invalid(f"There is no compute host '{host}'.")
    return ctx.service.veto_all_except([host], "is not the host that was asked for")
