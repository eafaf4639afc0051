"""Deleting a share server: on request, or once it has been idle for long enough."""

from datetime import timedelta
from functools import partial

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import DriverError, Forbidden, WrongStatus, translate_error
from skerry.core.operations import operation, step
from skerry.core.refusals import refusable
from skerry.share.driver_values import driver_server
from skerry.share.jobs import ServerJob
from skerry.share.servers.lookup import get_server
from skerry.share.servers.network_deletion import cancel_network_deletion
from skerry.share.servers.steps import destroy_server, forget_server
from skerry.share.service import ShareService
from skerry.share.tables import SERVER_LIFECYCLE, SERVERS, ShareServer


def delete_server(ctx: Context[ShareService], server_id: str) -> None:
    server = get_server(ctx, server_id)
    with translate_error(WrongStatus, Forbidden):
        ctx.service.engine.start(ctx.tx, delete_server_operation, server)
    ctx.service.dependents.require_none(ctx.tx, server, Change.DELETE)


def delete_if_idle(service: ShareService, server: ShareServer) -> None:
    """Delete a server that has held nothing for `idle_server_seconds`.

    A hidden server is deleted as soon as it is empty, to give its public address back.
    """
    is_hidden = server.share_network_id is None
    idle_limit = timedelta(seconds=0 if is_hidden else service.settings.idle_server_seconds)
    if server.status != "active" and not (is_hidden and server.status == "error"):
        return
    is_in_use = partial(service.dependents.first, record=server, change=Change.DELETE)
    with service.db.read() as tx:
        if tx.now - server.updated_at < idle_limit or is_in_use(tx):
            return
    if (server.is_auto_deletable or is_hidden) and _holds_no_data(service, server):
        with service.db.write() as tx:
            if SERVERS.find(tx, server.id) == server and not is_in_use(tx):
                service.engine.start(tx, delete_server_operation, server)


def _holds_no_data(service: ShareService, server: ShareServer) -> bool:
    try:
        service.backend(server.backend).driver.require_deletable(driver_server(server))
    except DriverError:
        return False
    return True


def restart_idle_time(tx: Transaction, server_id: str | None) -> None:
    """Note that something has left a server. Its idle time is counted from its last update."""
    if server_id:
        SERVERS.update(tx, SERVERS.get(tx, server_id))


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
