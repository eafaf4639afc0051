"""Starting and ending an operation on a server. The legal statuses are in `tables/statuses.py`."""

from skerry.compute.guests import nvram
from skerry.compute.guests.lookup import find_guest
from skerry.compute.instance_actions.records import (
    close_action,
    interrupt_action,
    open_action,
)
from skerry.compute.servers.deleted import record_deletion
from skerry.compute.service import ComputeContext, ComputeService, ServerOperation
from skerry.compute.tables import MAIN, SERVERS, Server
from skerry.compute.tables.statuses import (
    TASKS_BY_STATE,
    TRANSITIONS,
)
from skerry.core.database import Transaction
from skerry.core.errors import WrongStatus
from skerry.core.lifecycle import Lifecycle
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.attachments.statuses import complete_attachment


class ServerLifecycle(Lifecycle[Server]):
    """Closes the server's action whenever an operation ends, whether it succeeded or failed."""

    def require(self, record: Server, status: str) -> None:
        try:
            super().require(record, status)
        except WrongStatus:
            ready = [state for state, tasks in TASKS_BY_STATE.items() if status in tasks]
            busy = " with no task under way" if record.operation_id else ""
            raise WrongStatus(
                f"Server {record.id} is {record.status}, "
                f"and for this it must be {' or '.join(ready)}{busy}."
            ) from None

    def settle(self, tx: Transaction, record: Server, status: str, /, **changes: object) -> Server:
        return close_action(tx, super().settle(tx, record, status, **changes))

    def fail(self, tx: Transaction, record: Server, status: str, reason: str) -> Server:
        failed = super().fail(tx, record, record.recovered_state or status, reason)
        return close_action(tx, failed, reason)

    def remove(self, tx: Transaction, record: Server) -> None:
        record_deletion(tx, record)
        nvram.delete(tx, record.id)
        super().remove(tx, record)


LIFECYCLE = ServerLifecycle(SERVERS, TRANSITIONS)


def start_action(
    ctx: ComputeContext, operation: ServerOperation, server: Server, name: str, **details: object
) -> Server:
    """Record the action under Nova's name for it, and start its operation."""
    interrupt_action(ctx.tx, server, forcing=True)
    action = open_action(ctx.tx, ctx.caller, server, name, **details)
    return start_operation(ctx.service, ctx.tx, operation, server, action_id=action.id)


def start_operation(
    service: ComputeService,
    tx: Transaction,
    operation: ServerOperation,
    server: Server,
    **changes: object,
) -> Server:
    """Start an operation, and store the state and the guest that its undo must return to."""
    main = find_guest(tx, server.id, MAIN)
    start: dict[str, object] = {
        "action_id": None,
        "interrupted_state": server.state,
        "interrupted_guest_id": main.id if main else None,
        "recovered_state": None,
    }
    return service.engine.start(tx, operation, server, **start | changes)


def end_build(tx: Transaction, server: Server) -> Server:
    """Mark the new volumes as in use. A guest may now write to them, so no undo deletes them."""
    for attachment, _ in attached_volumes(tx, server.id):
        if not attachment.operation_id:
            complete_attachment(tx, attachment.id)
    return SERVERS.update(tx, server, new_volumes=[])
