"""Cold migration: moving a server to another host. It runs the operation of a resize."""

from skerry.compute.servers.lookup import get_ready_server, require_host
from skerry.compute.servers.resize import resize_server_operation, start_migration
from skerry.compute.servers.shutdown import PowerOff, wants_hard_shutdown
from skerry.compute.service import ComputeContext


def migrate_server(ctx: ComputeContext, server_id: str, body: PowerOff | None) -> None:
    hard = wants_hard_shutdown(body)
    server = get_ready_server(ctx, resize_server_operation, server_id)
    vetoes = {require_host(server): "is where the server is"}
    start_migration(ctx, server, server, "migrate", vetoes, hard=hard)
