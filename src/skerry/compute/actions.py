"""Accepting a request that hands a server to an operation."""

from skerry.compute import guests, history
from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.service import ComputeService
from skerry.compute.tables import MAIN, SERVERS, Server
from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, WrongStatus
from skerry.core.operations import Operation
from skerry.volume import attachments

ComputeContext = Context[ComputeService]
ServerOperation = Operation[ComputeService, Server]


def unlocked(ctx: ComputeContext, server_id: str) -> Server:
    server = ctx.owned(SERVERS, server_id)
    if server.locked_by and not ctx.caller.is_admin:
        raise Conflict(f"Server {server.id} is locked.")
    return server


def ready_for(ctx: ComputeContext, operation: ServerOperation, server_id: str) -> Server:
    return require_ready(ctx, operation, unlocked(ctx, server_id))


def require_ready(ctx: ComputeContext, operation: ServerOperation, server: Server) -> Server:
    LIFECYCLE.require(server, operation.during)
    if server.status != "shelved_offloaded":
        ctx.service.hypervisor(require_host(server))
    if operation.during in ("pausing", "suspending"):  # A disk may be waiting for the guest.
        for attachment, volume in attachments.of(ctx.tx, server.id):
            if attachment.operation_id:
                raise WrongStatus(f"Volume {volume.id} of this server is {attachment.status}.")
    return server


def require_host(server: Server) -> str:
    if server.host is None:
        raise WrongStatus(f"Server {server.id} is {server.status}, and is on no host.")
    return server.host


def require_state(server: Server, states: str) -> None:
    """Refuse a server that is in none of these, which stand between spaces, or has a task."""
    if server.status not in states.split():
        wanted = " or ".join(states.split())
        raise WrongStatus(
            f"Server {server.id} is {server.status}, and for this it must be {wanted}."
        )


def begin(
    ctx: ComputeContext, operation: ServerOperation, server: Server, name: str, **details: object
) -> Server:
    """Record the action under Nova's name for it, and start its operation."""
    history.cut_short(ctx.tx, server, forcing=True)
    action = history.open_action(ctx.tx, ctx.caller, server, name, **details)
    return hand_over(ctx.service, ctx.tx, operation, server, action_id=action.id)


def hand_over(
    service: ComputeService,
    tx: Transaction,
    operation: ServerOperation,
    server: Server,
    **changes: object,
) -> Server:
    main = guests.find(tx, server.id, MAIN)
    start: dict[str, object] = {
        "action_id": None,
        "interrupted_state": server.state,
        "interrupted_guest_id": main.id if main else None,
        "recovered_state": None,
    }
    return service.engine.start(tx, operation, server, **start | changes)
