"""How far a server's migration has come, and an administrator's reset of its `task_state`."""

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.share.migrations.progress import require_task_state
from skerry.share.servers.lookup import get_server
from skerry.share.service import ShareService
from skerry.share.tables import SERVERS, ShareServer


def migration_progress(
    ctx: Context[ShareService], source_id: str
) -> tuple[ShareServer, str | None]:
    """Return a migration's destination and task state, also after its source has been deleted."""
    live = {"server_migrating_to", "active"}
    if (destination := SERVERS.first(ctx.tx, source_server_id=source_id, status=live)) is None:
        raise Invalid(f"Share server {source_id} is not being migrated, and has not been.")
    source = SERVERS.find(ctx.tx, source_id) if destination.is_copy else None
    return destination, (source or destination).task_state


def set_task_state(ctx: Context[ShareService], server_id: str, task_state: str | None) -> None:
    if (server := get_server(ctx, server_id)).is_switching:
        raise Invalid(f"The migration of share server {server.id} is being completed.")
    require_task_state(task_state)
    SERVERS.update(ctx.tx, server, task_state=task_state)
