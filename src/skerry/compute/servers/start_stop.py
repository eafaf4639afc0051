"""Starting and stopping a server."""

from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.lookup import get_ready_server
from skerry.compute.servers.shutdown import PowerOff, request_shutdown, wants_hard_shutdown
from skerry.compute.servers.steps import finish, restore_prior_state
from skerry.compute.service import ComputeContext, ServerJob
from skerry.core.errors import WrongStatus
from skerry.core.operations import operation


def start_server(ctx: ComputeContext, server_id: str) -> None:
    server = get_ready_server(ctx, start_server_operation, server_id)
    start_action(ctx, start_server_operation, server, "start")


@operation(
    "server.start.v1", LIFECYCLE, during="powering-on", failed="error", undo=restore_prior_state
)
def start_server_operation(job: ServerJob) -> None:
    finish(job, "active")


def stop_server(ctx: ComputeContext, server_id: str, body: PowerOff | None) -> None:
    hard = wants_hard_shutdown(body)
    server = get_ready_server(ctx, stop_server_operation, server_id)
    if server.status in ("powering-off", "rebooting") and not hard:
        raise WrongStatus(
            f"Server {server.id} is {server.status}. Only a HARD stop can cut that short."
        )
    start_action(ctx, stop_server_operation, server, "stop", hard=hard)


@operation("server.stop.v1", LIFECYCLE, during="powering-off", failed="error")
def stop_server_operation(job: ServerJob) -> None:
    request_shutdown(job)
    finish(job, "stopped")
