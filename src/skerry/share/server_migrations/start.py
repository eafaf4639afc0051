"""Starting a server's migration: making the destination, and the first pass of the copy."""

from msgspec import structs

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.operations import operation, step
from skerry.share.jobs import ServerJob
from skerry.share.server_migrations.check import ServerMigration, plan_migration
from skerry.share.server_migrations.lookup import get_destination
from skerry.share.server_migrations.pools import leaving_their_pool, total_by_pool
from skerry.share.server_migrations.steps import copy_pass, move_statuses, undo_migration
from skerry.share.servers.addresses import allocate_addresses
from skerry.share.service import ShareService
from skerry.share.tables import SERVER_LIFECYCLE, SERVERS

COPYING, COPIED = "migration_driver_in_progress", "migration_driver_phase1_done"


def start_server_migration(
    ctx: Context[ShareService], server_id: str, request: ServerMigration
) -> None:
    service, tx, plan = ctx.service, ctx.tx, plan_migration(ctx, server_id, request)
    if objection := plan.objection_to(request):
        raise Invalid(objection)
    moves = leaving_their_pool(tx, plan.source, plan.destination)
    reserved = total_by_pool((new, size) for _, new, size in moves)
    destination = structs.replace(plan.destination, reserved=reserved, task_state=COPYING)
    destination = SERVERS.insert(tx, destination)
    if not plan.keeps_addresses:
        allocate_addresses(service, tx, destination)
    move_statuses(tx, plan.source, "available", "server_migrating")
    service.engine.start(tx, start_server_migration_operation, plan.source, task_state=COPYING)


@operation(
    "share.server.migrate.v1",
    SERVER_LIFECYCLE,
    during="server_migrating",
    failed="active",
    undo=undo_migration,
)
def start_server_migration_operation(job: ServerJob) -> None:
    """The server then stays `server_migrating` until that is completed or cancelled."""
    first_pass(job)


@step
def first_pass(job: ServerJob) -> None:
    for percentage in copy_pass(job):
        with job.write() as (tx, source):
            SERVERS.update(tx, get_destination(tx, source), progress=percentage)
    with job.write() as (tx, source):
        SERVERS.update(tx, get_destination(tx, source), progress=100, task_state=COPIED)
        SERVER_LIFECYCLE.settle(tx, source, "server_migrating", task_state=COPIED)
