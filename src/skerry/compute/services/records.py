"""Enabling and disabling a compute service. A disabled host gets no new guests."""

from skerry.compute.service import ComputeContext
from skerry.compute.tables import DISABLED_HOSTS, DisabledHost
from skerry.core.errors import Invalid, NotFound
from skerry.http.service_routes import ServiceName

BINARY = "nova-compute"


def set_disabled(
    ctx: ComputeContext, name: ServiceName, disabled: bool, reason: str | None
) -> None:
    if name.binary is None:
        raise Invalid("The body needs 'binary', the name of the service's program.")
    if name.host not in ctx.service.hosts or name.binary != BINARY:
        raise NotFound(f"There is no service {name.binary} on a host {name.host}.")
    DISABLED_HOSTS.delete_all(ctx.tx, id=name.host)
    if disabled:
        DISABLED_HOSTS.insert(ctx.tx, DisabledHost(id=name.host, reason=reason))
