"""Pausing and unpausing a server. A paused guest keeps its process and its memory."""

from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.lookup import get_ready_server
from skerry.compute.servers.steps import finish, restore_prior_state
from skerry.compute.service import ComputeContext, ServerJob
from skerry.core.operations import operation


def pause_server(ctx: ComputeContext, server_id: str) -> None:
    server = get_ready_server(ctx, pause_server_operation, server_id)
    start_action(ctx, pause_server_operation, server, "pause")


@operation("server.pause.v1", LIFECYCLE, during="pausing", failed="error", undo=restore_prior_state)
def pause_server_operation(job: ServerJob) -> None:
    finish(job, "paused")


def unpause_server(ctx: ComputeContext, server_id: str) -> None:
    server = get_ready_server(ctx, unpause_server_operation, server_id)
    start_action(ctx, unpause_server_operation, server, "unpause")


@operation(
    "server.unpause.v1", LIFECYCLE, during="unpausing", failed="error", undo=restore_prior_state
)
def unpause_server_operation(job: ServerJob) -> None:
    finish(job, "active")
