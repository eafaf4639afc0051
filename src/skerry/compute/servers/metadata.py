"""Changing a server's metadata items. The metadata service for guests is `compute/metadata/`."""

from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.servers.lookup import require_state
from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVERS, Server
from skerry.core import events
from skerry.core.fields import Name, Text

Metadata = dict[Name, Text]  # The quota limits the number of items.


def set_server_metadata(
    ctx: ComputeContext, server_id: str, metadata: dict[str, str]
) -> dict[str, str]:
    server = get_unlocked_server(ctx, server_id)
    require_state(server, "active", "paused", "suspended", "stopped")
    if len(metadata) >= len(server.metadata):  # Removing is allowed even above a lowered limit.
        admit_metadata(ctx, server, metadata)
    events.emit(ctx.tx, "server.update.end", server)
    return SERVERS.update(ctx.tx, server, metadata=metadata).metadata


def admit_metadata(ctx: ComputeContext, server: Server, metadata: dict[str, str]) -> None:
    quota = ctx.service.quota
    quota.admit_count(ctx.tx, server.project_id, server.user_id, metadata_items=len(metadata))
