"""Finding a server's port."""

from skerry.compute.service import ComputeContext
from skerry.compute.tables import Server
from skerry.core.errors import NotFound
from skerry.network.tables import PORTS, Port


def get_port(ctx: ComputeContext, server: Server, port_id: str) -> Port:
    if (port := PORTS.first(ctx.tx, id=port_id, device_id=server.id, bound=True)) is None:
        raise NotFound(f"Port {port_id} is not attached to server {server.id}.")
    return port
