"""Opening and closing the record of an action."""

from msgspec import structs

from skerry.compute.instance_actions.shutdowns import end_shutdown
from skerry.compute.migrations.records import update_migration_status
from skerry.compute.tables import ACTIONS, SERVERS, SHUTDOWNS, Action, Server
from skerry.core import events, logs
from skerry.core.context import Caller
from skerry.core.database import Transaction
from skerry.core.table import new_id


def open_action(
    tx: Transaction, caller: Caller, server: Server, name: str, **more: object
) -> Action:
    action = Action(
        project_id=caller.project_id,
        user_id=caller.user_id,
        server_id=server.id,
        name=name,
        host=server.host,
        request_id=logs.request_id.get() or f"req-{new_id()}",
    )
    return ACTIONS.insert(tx, structs.replace(action, **more))


def record_completed_action(tx: Transaction, caller: Caller, server: Server, name: str) -> None:
    """Record an action that is complete at once, with no operation on the server."""
    open_action(tx, caller, server, name, finished_at=tx.now)


def interrupt_action(tx: Transaction, server: Server, *, forcing: bool) -> None:
    """Close the records of the operation that a later request is taking the server from.

    `forcing` says whether that request will cut the power of a guest that is shutting down.
    """
    for shutdown in SHUTDOWNS.all(tx, server_id=server.id, outcome="waiting"):
        end_shutdown(tx, shutdown, "forced" if forcing else "cancelled", "interrupted")
    if server.operation_id:
        close_action(tx, server, "A later request took over.")


def close_action(tx: Transaction, server: Server, failure: str | None = None) -> Server:
    """Close the action, the shutdown and the migration of the server's operation, as it ends."""
    if action := ACTIONS.first(tx, id=server.action_id, finished_at=None):
        host = action.host or server.host
        ACTIONS.update(tx, action, finished_at=tx.now, failure=failure, host=host)
    for shutdown in SHUTDOWNS.all(tx, server_id=server.id, outcome="waiting"):
        end_shutdown(tx, shutdown, "cancelled", None)
    update_migration_status(tx, server, reverting=bool(action and action.name == "revertResize"))
    return server


def close_request_action(tx: Transaction, server_id: str | None, failure: str | None) -> None:
    """Close the current request's action. An operation on an attachment ends with this."""
    for action in ACTIONS.all(tx, server_id=server_id, request_id=logs.request_id.get()):
        ACTIONS.update(tx, action, finished_at=tx.now, failure=failure)


def announce_on_server(
    tx: Transaction, server_id: str | None, name: str, operation_id: str | None, failure: str | None
) -> None:
    """Put the end of an operation on one of a server's devices into the server's own history."""
    if server := SERVERS.find(tx, server_id or ""):
        events.emit(tx, f"server.{name}.{'error' if failure else 'end'}", server, operation_id)


def delete_history(tx: Transaction, server: Server) -> None:
    for table in (ACTIONS, SHUTDOWNS):
        table.delete_all(tx, server_id=server.id)
