"""The action `trigger_crash_dump`. What the interrupt leads to is up to the guest's kernel."""

from skerry.compute.guests.lookup import guest_in_use
from skerry.compute.instance_actions.records import record_completed_action
from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.servers.lookup import require_host, require_state
from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVERS
from skerry.core.errors import Conflict, DriverError, translate_error


def trigger_crash_dump(ctx: ComputeContext, server_id: str) -> None:
    """The reply waits until the interrupt has been sent."""
    server = get_unlocked_server(ctx, server_id)
    require_state(server, "active", "paused", "rescued", "resized", "error")
    hypervisor = ctx.service.hypervisor(require_host(server))
    guest = guest_in_use(ctx.tx, server.id)
    assert guest, "a server that is on a host has a guest"

    def work() -> None:
        with translate_error(DriverError, Conflict):
            hypervisor.inject_nmi(guest.id)
        with ctx.service.db.write() as tx:
            record_completed_action(
                tx, ctx.caller, SERVERS.get(tx, server.id), "trigger_crash_dump"
            )

    ctx.tx.follow_ups.append(work)
