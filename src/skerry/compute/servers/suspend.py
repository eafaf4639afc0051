"""Suspending and resuming a server. A suspended guest's memory is in a file on its host."""

from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.lookup import get_ready_server
from skerry.compute.servers.steps import finish, restore_prior_state
from skerry.compute.service import ComputeContext, ServerJob
from skerry.core.operations import operation


def suspend_server(ctx: ComputeContext, server_id: str) -> None:
    server = get_ready_server(ctx, suspend_server_operation, server_id)
    start_action(ctx, suspend_server_operation, server, "suspend")


@operation(
    "server.suspend.v1", LIFECYCLE, during="suspending", failed="error", undo=restore_prior_state
)
def suspend_server_operation(job: ServerJob) -> None:
    finish(job, "suspended")


def resume_server(ctx: ComputeContext, server_id: str) -> None:
    server = get_ready_server(ctx, resume_server_operation, server_id)
    start_action(ctx, resume_server_operation, server, "resume")


@operation(
    "server.resume.v1", LIFECYCLE, during="resuming", failed="error", undo=restore_prior_state
)
def resume_server_operation(job: ServerJob) -> None:
    finish(job, "active")
