"""The action `injectNetworkInfo`, which brings a server's config drive up to date.

DHCP and the metadata service answer from the rows, so only the drive can have old addresses.
"""

from skerry.compute.guests.files import replace_config_drive
from skerry.compute.hardware.properties import devices_of
from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.servers.lookup import require_state
from skerry.compute.service import ComputeContext
from skerry.core.errors import Conflict


def inject_network_info(ctx: ComputeContext, server_id: str) -> None:
    """The reply waits for the drive. The guest sees it when it is next powered on."""
    server = get_unlocked_server(ctx, server_id)
    require_state(server, "active", "paused", "stopped")
    if not devices_of(server).config_drive:
        raise Conflict(f"Server {server.id} has no config drive to put its addresses on.")
    ctx.tx.follow_ups.append(lambda: replace_config_drive(ctx.service, server.id))
