"""Cancelling a server's migration. The source has not been touched, so it only drops the copy."""

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Invalid
from skerry.core.operations import operation, step
from skerry.share.jobs import ServerJob
from skerry.share.server_migrations.lookup import find_destination, get_destination
from skerry.share.server_migrations.steps import give_up, undo_migration
from skerry.share.servers.lookup import get_server
from skerry.share.service import ShareService
from skerry.share.tables import SERVER_LIFECYCLE, SERVERS


def cancel_server_migration(ctx: Context[ShareService], server_id: str) -> None:
    """A migration can be cancelled also if an administrator has reset one of its two servers."""
    if (source := get_server(ctx, server_id)).status != "server_migrating":
        get_destination(ctx.tx, source)
    if source.is_switching:
        raise Invalid(f"The migration of share server {source.id} is already being completed.")
    operation, task_state = cancel_server_migration_operation, "migration_cancel_in_progress"
    ctx.service.engine.start(ctx.tx, operation, source, task_state=task_state)


def give_up_on_lost_nodes(service: ShareService, tx: Transaction) -> None:
    """End the waiting migrations from or to a node that was removed."""
    gone = service.pools.backends.gone
    for source in SERVERS.all(tx, status="server_migrating", operation_id=None):
        ends = filter(None, (source, find_destination(tx, source)))
        if any(server.backend in gone for server in ends):
            SERVER_LIFECYCLE.move(tx, give_up(service, tx, source, "migration_error"), "active")


@operation(
    "share.server.migrate.cancel.v1",
    SERVER_LIFECYCLE,
    during="server_migrating",
    failed="active",
    undo=undo_migration,
)
def cancel_server_migration_operation(job: ServerJob) -> None:
    drop_destination(job)


@step
def drop_destination(job: ServerJob) -> None:
    with job.write() as (tx, source):
        source = give_up(job.service, tx, source, "migration_cancelled")
        SERVER_LIFECYCLE.settle(tx, source, "active")
