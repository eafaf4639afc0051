from skerry.compute.servers.lookup import get_unlocked_server, require_host
from skerry.compute.service import ComputeContext


def inject_network_info(ctx: ComputeContext, server_id: str) -> None:
    """Nova's `injectNetworkInfo`. DHCP always answers from the ports, so it only has to check."""
    require_host(get_unlocked_server(ctx, server_id))
