"""Rebooting a server, with a graceful shutdown (SOFT) or without one (HARD)."""

from skerry.compute.api_common import Body
from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.lookup import get_ready_server
from skerry.compute.servers.shutdown import ShutdownType, is_hard, shut_down
from skerry.compute.servers.steps import finish
from skerry.compute.service import ComputeContext, ServerJob
from skerry.core.operations import operation


class Reboot(Body):
    type: ShutdownType


def reboot_server(ctx: ComputeContext, server_id: str, body: Reboot) -> None:
    hard = is_hard(body.type, "type")
    operation = hard_reboot_server_operation if hard else reboot_server_operation
    start_action(ctx, operation, get_ready_server(ctx, operation, server_id), "reboot", hard=hard)


@operation("server.reboot.v1", LIFECYCLE, during="rebooting", failed="error")
def reboot_server_operation(job: ServerJob) -> None:
    shut_down(job)
    finish(job, "active")


@operation("server.hard_reboot.v1", LIFECYCLE, during="rebooting_hard", failed="error")
def hard_reboot_server_operation(job: ServerJob) -> None:
    """Its action is marked hard, so `shut_down` sends no signal and only records the shutdown."""
    shut_down(job)
    finish(job, "active")
