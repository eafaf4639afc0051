"""Deleting a share server."""

from skerry.core.context import Context
from skerry.core.dependents import Change
from skerry.core.errors import Forbidden, WrongStatus, translate_error
from skerry.core.operations import operation, step
from skerry.core.refusals import refusable
from skerry.share.jobs import ServerJob
from skerry.share.servers.lookup import get_server
from skerry.share.servers.network_deletion import cancel_network_deletion
from skerry.share.servers.steps import destroy_server, forget_server
from skerry.share.service import ShareService
from skerry.share.tables import SERVER_LIFECYCLE


def delete_server(ctx: Context[ShareService], server_id: str) -> None:
    server = get_server(ctx, server_id)
    with translate_error(WrongStatus, Forbidden):
        ctx.service.engine.start(ctx.tx, delete_server_operation, server)
    ctx.service.dependents.require_none(ctx.tx, server, Change.DELETE)


@step
def keep_network(job: ServerJob) -> None:
    """Undo what the deletion of a share network began, since its server is staying."""
    with job.write() as (tx, server):
        cancel_network_deletion(tx, server)


@operation(
    "share.server.delete.v1", SERVER_LIFECYCLE, during="deleting", failed="error", undo=keep_network
)
def delete_server_operation(job: ServerJob) -> None:
    refusable(destroy_server, job, cancel_network_deletion)
    forget_server(job)
