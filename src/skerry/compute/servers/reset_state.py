"""Resetting a server's state: the administrator's `os-resetState`."""

from typing import Literal

from skerry.compute.api_common import Body
from skerry.compute.drivers.protocol import Power
from skerry.compute.guests.lookup import guests_of
from skerry.compute.guests.share_migration import cancel_share_migrations
from skerry.compute.instance_actions.records import interrupt_action
from skerry.compute.servers.lifecycle import LIFECYCLE, end_build
from skerry.compute.servers.lookup import require_host
from skerry.compute.service import ComputeContext
from skerry.compute.tables import GUESTS, MAIN, NEXT, PREVIOUS, RESCUE, SERVERS, STALE, Server
from skerry.core.errors import WrongStatus


class NewState(Body):
    state: Literal["active", "error"]


def reset_server_state(ctx: ComputeContext, server_id: str, state: str) -> None:
    """Put a server in error, or clear its error. "active" gives the state that it really is in."""
    server = ctx.owned(SERVERS, server_id)
    if server.status == "migrating":
        _require_node_down(ctx, server)
        cancel_share_migrations(ctx.service, ctx.tx, server.id)
    status = "error" if state == "error" else _actual_state(ctx, server)
    interrupt_action(ctx.tx, server, forcing=False)
    if server.status == "building":
        server = end_build(ctx.tx, server)
    server = LIFECYCLE.reset(ctx.tx, server, status)
    SERVERS.update(ctx.tx, server, runs=status in ("active", "rescued", "resized"), fault=None)


def _require_node_down(ctx: ComputeContext, server: Server) -> None:
    """Only the operation knows which of a live migration's two guests may run."""
    if not ctx.service.cluster.is_down(ctx.service.hosts[require_host(server)].node):
        raise WrongStatus(f"Server {server.id} is migrating. Abort that migration instead.")
    for target in GUESTS.all(ctx.tx, server_id=server.id, role=NEXT):
        GUESTS.update(ctx.tx, target, role=STALE)


def _actual_state(ctx: ComputeContext, server: Server) -> str:
    """Ask the hypervisor about the server's guests, and return the state that matches them."""
    if server.host is None and server.shelved_at:
        return "shelved_offloaded"
    require_host(server)
    known = guests_of(ctx.tx, server.id)
    asked = ctx.outside(
        lambda: {guest.id: ctx.service.hypervisor(guest.host).power(guest.id) for guest in known}
    )
    powers = {guest.role: asked.get(guest.id) for guest in known}
    if powers.get(RESCUE) is Power.RUNNING:
        return "rescued"
    if set(powers) - {MAIN, PREVIOUS}:
        raise WrongStatus(f"Server {server.id} is between two guests. A hard reboot settles that.")
    if powers[MAIN] is Power.RUNNING:
        return "resized" if PREVIOUS in powers else "active"
    if (power := powers[MAIN]) in (Power.PAUSED, Power.SUSPENDED):
        return power.value
    return "stopped"
