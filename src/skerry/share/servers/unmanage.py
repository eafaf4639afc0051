"""Unmanaging a share server: removing Skerry's record of it, and leaving it running."""

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Conflict, Invalid
from skerry.core.fields import Flag
from skerry.core.operations import ignore_failure, operation
from skerry.core.refusals import refusable
from skerry.share.jobs import ServerJob
from skerry.share.servers.lookup import get_server
from skerry.share.servers.steps import forget_server, release_server
from skerry.share.service import ShareService
from skerry.share.tables import SERVER_LIFECYCLE


class UnmanageServer(Struct):
    force: Flag = False


def unmanage_server(ctx: Context[ShareService], server_id: str, *, force: bool) -> None:
    server = get_server(ctx, server_id)
    if server.is_copy:
        raise Invalid(f"Share server {server.id} is a migration's copy, and can only be deleted.")
    operation = force_unmanage_server_operation if force else unmanage_server_operation
    ctx.service.engine.start(ctx.tx, operation, server)
    if dependent := ctx.service.dependents.first(ctx.tx, server, Change.DELETE):
        refusal = Conflict if ctx.service.blueprint_replies else Invalid
        raise refusal(f"{dependent.reason} Unmanage or delete that first.")


@operation(
    "share.server.unmanage.v1",
    SERVER_LIFECYCLE,
    during="unmanage_starting",
    failed="unmanage_error",
)
def unmanage_server_operation(job: ServerJob) -> None:
    refusable(release_server, job)
    forget_server(job)


@operation(
    "share.server.force_unmanage.v1",
    SERVER_LIFECYCLE,
    during="unmanage_starting",
    failed="unmanage_error",
)
def force_unmanage_server_operation(job: ServerJob) -> None:
    ignore_failure(release_server, job)
    forget_server(job)
