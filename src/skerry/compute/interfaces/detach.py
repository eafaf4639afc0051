"""Detaching a port from a server."""

from skerry.compute.hardware.ports import interface_of
from skerry.compute.instance_actions.records import open_action
from skerry.compute.interfaces.lookup import get_port
from skerry.compute.interfaces.steps import LIFECYCLE, InterfaceJob, plug, release, unplug
from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.servers.lookup import require_state
from skerry.compute.service import ComputeContext
from skerry.compute.tables import INTERFACES
from skerry.core.operations import operation


def detach_interface(ctx: ComputeContext, server_id: str, port_id: str) -> None:
    """Admit a detach. A guest must release the card itself, so a paused server is refused."""
    tx, server = ctx.tx, get_unlocked_server(ctx, server_id)
    port = get_port(ctx, server, port_id)
    require_state(server, "active", "stopped")
    ctx.service.hypervisor(server.host)  # It raises if the host is down.
    interface = INTERFACES.find(tx, port.id) or INTERFACES.insert(tx, interface_of(server, port))
    if interface.status != "detaching":
        open_action(tx, ctx.caller, server, "detach_interface")
        ctx.service.engine.start(tx, detach_interface_operation, interface)


@operation(
    "server.detach_interface.v1", LIFECYCLE, during="detaching", failed="attached", undo=plug
)
def detach_interface_operation(job: InterfaceJob) -> None:
    unplug(job)
    release(job)
