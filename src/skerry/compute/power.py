"""Requests that change only whether a server's guest runs."""

from skerry.compute import actions, operations
from skerry.compute.actions import ComputeContext, ServerOperation
from skerry.core.errors import WrongStatus

SIMPLE_ACTIONS: dict[str, ServerOperation] = {
    "start": operations.start,
    "pause": operations.pause,
    "unpause": operations.unpause,
    "suspend": operations.suspend,
    "resume": operations.resume,
}


def change(ctx: ComputeContext, server_id: str, name: str) -> None:
    """Take one of the `SIMPLE_ACTIONS`."""
    operation = SIMPLE_ACTIONS[name]
    actions.begin(ctx, operation, actions.ready_for(ctx, operation, server_id), name)


def stop(ctx: ComputeContext, server_id: str, *, hard: bool) -> None:
    server = actions.ready_for(ctx, operations.stop, server_id)
    if server.status in ("powering-off", "rebooting") and not hard:
        raise WrongStatus(
            f"Server {server.id} is {server.status}. Only a HARD stop can cut that short."
        )
    actions.begin(ctx, operations.stop, server, "stop", hard=hard)


def reboot(ctx: ComputeContext, server_id: str, *, hard: bool) -> None:
    operation = operations.hard_reboot if hard else operations.reboot
    actions.begin(ctx, operation, actions.ready_for(ctx, operation, server_id), "reboot", hard=hard)
