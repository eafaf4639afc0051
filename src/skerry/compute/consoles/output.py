"""Reading a server's console log."""

from skerry.compute.guests.lookup import guest_in_use
from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVERS
from skerry.core.errors import WrongStatus


def get_console_output(ctx: ComputeContext, server_id: str, lines: int | None) -> str:
    """Return the last `lines` of the log. None or a negative number gives all of it."""
    server = ctx.owned(SERVERS, server_id)
    guest = guest_in_use(ctx.tx, server.id)
    if guest is None:
        raise WrongStatus(f"Server {server.id} is on no host, so it has no console.")
    hypervisor = ctx.service.hypervisor(guest.host)
    output = ctx.outside(lambda: hypervisor.console(guest.id)).decode(errors="replace")
    if lines is None or lines < 0:
        return output
    return "\n".join(output.split("\n")[-lines:] if lines else ())
