"""The `injectNetworkInfo` action."""

from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.servers.lookup import require_host
from skerry.compute.service import ComputeContext


def inject_network_info(ctx: ComputeContext, server_id: str) -> None:
    """Only check the request. DHCP answers from the ports' rows, so it is never out of date."""
    require_host(get_unlocked_server(ctx, server_id))
