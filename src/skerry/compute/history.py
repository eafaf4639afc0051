"""What is remembered of a server: its actions, its shutdowns and its migrations."""

from msgspec import structs

from skerry.compute.tables import (
    ACTIONS,
    GUESTS,
    MAIN,
    MIGRATIONS,
    PREVIOUS,
    SERVERS,
    SHUTDOWNS,
    Action,
    Server,
    Shutdown,
)
from skerry.core import events, logs
from skerry.core.context import Caller
from skerry.core.database import Transaction
from skerry.core.table import new_id

_WHY_FORCED = {
    "timeout": "it did not shut down in time",
    "hard": "a hard shutdown was asked for",
    "paused": "it was paused, and could not hear the signal",
    "suspended": "it was suspended, and could not hear the signal",
    "interrupted": "a later request cut the wait short",
    "crashed": "it crashed, or went down with its machine",
}


def open_action(
    tx: Transaction, caller: Caller, server: Server, name: str, **more: object
) -> Action:
    action = Action(
        project_id=caller.project_id,
        user_id=caller.user_id,
        server_id=server.id,
        name=name,
        request_id=logs.request_id.get() or f"req-{new_id()}",
    )
    return ACTIONS.insert(tx, structs.replace(action, **more))


def note_action(tx: Transaction, caller: Caller, server: Server, name: str) -> None:
    """Record an action that no operation on the server follows."""
    open_action(tx, caller, server, name, finished_at=tx.now)


def cut_short(tx: Transaction, server: Server, *, forcing: bool) -> None:
    """End the records of an operation that is losing the server to a later request."""
    for shutdown in SHUTDOWNS.all(tx, server_id=server.id, outcome="waiting"):
        end_shutdown(tx, shutdown, "forced" if forcing else "cancelled", "interrupted")
    if server.operation_id:
        close(tx, server, "A later request took over.")


def end_shutdown(tx: Transaction, shutdown: Shutdown, outcome: str, reason: str | None) -> Shutdown:
    ending = f"{outcome}.{reason}" if outcome == "forced" else outcome
    events.emit(tx, f"server.shutdown.{ending}", SERVERS.get(tx, shutdown.server_id))
    return SHUTDOWNS.update(tx, shutdown, outcome=outcome, reason=reason, finished_at=tx.now)


def why_forced(shutdown: Shutdown) -> str:
    assert shutdown.reason
    return _WHY_FORCED[shutdown.reason]


def tell(shutdown: Shutdown) -> str | None:
    if shutdown.outcome == "forced":
        return f"The guest was forced off: {why_forced(shutdown)}."
    return "The guest shut down cleanly." if shutdown.outcome == "clean" else None


def close(tx: Transaction, server: Server, failure: str | None = None) -> Server:
    """End the records of the server's operation."""
    if action := ACTIONS.first(tx, id=server.action_id, finished_at=None):
        ACTIONS.update(tx, action, finished_at=tx.now, failure=failure)
    for shutdown in SHUTDOWNS.all(tx, server_id=server.id, outcome="waiting"):
        end_shutdown(tx, shutdown, "cancelled", None)
    _follow_migration(tx, server, reverting=bool(action and action.name == "revertResize"))
    return server


def close_side_action(tx: Transaction, server_id: str | None, failure: str | None) -> None:
    """End the action of the request that an operation on something else is running for."""
    for action in ACTIONS.all(tx, server_id=server_id, request_id=logs.request_id.get()):
        ACTIONS.update(tx, action, finished_at=tx.now, failure=failure)


def forget(tx: Transaction, server: Server) -> None:
    for table in (ACTIONS, SHUTDOWNS, MIGRATIONS):
        table.delete_all(tx, server_id=server.id)


def _follow_migration(tx: Transaction, server: Server, *, reverting: bool) -> None:
    """Read a migration's status from the guests that are left, whichever way that came about."""
    unsettled = MIGRATIONS.c.status.in_(["migrating", "finished"])
    for migration in MIGRATIONS.all(tx, unsettled, server_id=server.id):
        if GUESTS.first(tx, id=migration.guest_id, role=MAIN):
            status = (
                "finished" if GUESTS.first(tx, server_id=server.id, role=PREVIOUS) else "confirmed"
            )
        elif migration.status == "migrating":
            status = "error"
        else:
            status = "reverted" if reverting else "confirmed"
        MIGRATIONS.update(tx, migration, status=status)
