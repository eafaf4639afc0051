"""Locking and unlocking a server. Only an administrator can change a locked server."""

from skerry.compute.api_common import Body
from skerry.compute.instance_actions.records import record_completed_action
from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVERS, Server
from skerry.core.errors import Conflict
from skerry.core.fields import Name


class Lock(Body):
    locked_reason: Name | None = None


def get_unlocked_server(ctx: ComputeContext, server_id: str) -> Server:
    """Return the caller's server, unless it is locked. A lock does not stop an administrator."""
    server = ctx.owned(SERVERS, server_id)
    if server.locked_by and not ctx.caller.is_admin:
        raise Conflict(f"Server {server.id} is locked.")
    return server


def lock_server(ctx: ComputeContext, server_id: str, reason: str | None = None) -> None:
    """Lock a server. An owner's lock does not replace a lock that is already there."""
    server = ctx.owned(SERVERS, server_id)
    locked_by = "owner" if ctx.caller.project_id == server.project_id else "admin"
    if not server.locked_by or locked_by == "admin":
        record_completed_action(ctx.tx, ctx.caller, server, "lock")
        SERVERS.update(
            ctx.tx, server, locked_by=locked_by, locked_reason=reason or server.locked_reason
        )


def unlock_server(ctx: ComputeContext, server_id: str) -> None:
    server = ctx.owned(SERVERS, server_id)
    if server.locked_by == "admin":
        ctx.caller.require_admin("undo an administrator's lock")
    if server.locked_by:
        record_completed_action(ctx.tx, ctx.caller, server, "unlock")
        SERVERS.update(ctx.tx, server, locked_by=None, locked_reason=None)
