"""Finding a server, and the checks that several verbs make before they act on it."""

from skerry.compute.servers.lifecycle import LIFECYCLE
from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.service import ComputeContext, ServerOperation
from skerry.compute.tables import INTERFACES, SHARE_ATTACHMENTS, Server
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, WrongStatus
from skerry.core.lifecycle import first_held
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.tables import Volume

_NOT_WITH_SHARES = ("suspending", "resize_migrating", "shelving", "rebuilding")


def get_ready_server(ctx: ComputeContext, operation: ServerOperation, server_id: str) -> Server:
    """Return the caller's server, if it is unlocked and can start this operation."""
    return require_ready(ctx, operation, get_unlocked_server(ctx, server_id))


def require_ready(ctx: ComputeContext, operation: ServerOperation, server: Server) -> Server:
    """Refuse an operation that the server's status, its host or its volumes do not allow now."""
    LIFECYCLE.require(server, operation.during)
    if server.status != "shelved_offloaded":
        ctx.service.hypervisor(require_host(server))  # It raises if the host is down.
    if operation.during in _NOT_WITH_SHARES:
        require_no_shares(ctx.tx, server)
    # An attach or a detach that is under way needs the guest to keep running where it is.
    if operation.during in ("pausing", "suspending", "migrating"):
        if interface := first_held(INTERFACES.all(ctx.tx, server_id=server.id)):
            raise WrongStatus(f"Port {interface.id} of this server is {interface.status}.")
        for attachment, volume in attached_volumes(ctx.tx, server.id):
            if attachment.operation_id:
                raise WrongStatus(f"Volume {volume.id} of this server is {attachment.status}.")
            if operation.during != "pausing":
                require_not_migrating(volume)
    return server


def require_no_shares(tx: Transaction, server: Server) -> None:
    """Refuse as Nova does. Only a drain moves a server's shares with it."""
    if attachment := SHARE_ATTACHMENTS.first(tx, server_id=server.id):
        raise Conflict(f"Server {server.id} has share {attachment.share_id}. Detach that first.")


def require_not_migrating(volume: Volume) -> None:
    """Refuse what would take a disk from a guest that is copying it."""
    if volume.status == "maintenance" and volume.operation_id:
        raise WrongStatus(f"Volume {volume.id} of this server is being migrated.")


def require_host(server: Server) -> str:
    if server.host is None:
        raise WrongStatus(f"Server {server.id} is {server.status}, and is on no host.")
    return server.host


def require_state(server: Server, *states: str) -> None:
    """Refuse a server that has a task under way, or is in none of these states."""
    if server.status not in states:
        wanted = " or ".join(states)
        raise WrongStatus(
            f"Server {server.id} is {server.status}, and for this it must be {wanted}."
        )
