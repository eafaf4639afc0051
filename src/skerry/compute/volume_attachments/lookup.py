"""Finding a server's attachments, and the checks that an attach and a detach share."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall
from skerry.compute.drivers.devices import NON_HOTPLUG_BUSES, Bus
from skerry.compute.servers.lock import get_unlocked_server
from skerry.compute.servers.lookup import require_state
from skerry.compute.service import ComputeContext
from skerry.compute.tables import SERVERS, Server
from skerry.core.errors import Conflict, NotFound
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.tables import Attachment

_SHELVED = ("shelved", "shelved_offloaded")


def list_attachments(ctx: ComputeContext, server_id: str) -> list[Attachment]:
    server = ctx.owned(SERVERS, server_id)
    return [attachment for attachment, _ in attached_volumes(ctx.tx, server.id)]


def get_attachment(ctx: ComputeContext, server_id: str, volume_id: str) -> Attachment:
    for attachment in list_attachments(ctx, server_id):
        if attachment.volume_id == volume_id:
            return attachment
    raise NotFound(f"Volume {volume_id} is not attached to server {server_id}.")


def require_pluggable(server: Server, bus: Bus) -> None:
    """Refuse to change the drives of a bus that has no hot-plug, unless the server is stopped."""
    if bus in NON_HOTPLUG_BUSES and server.status not in ("stopped", *_SHELVED):
        raise Conflict(f"Drives on the {bus} bus cannot be hot-plugged. Stop the server first.")


def get_idle_server(call: ComputeCall, server_id: str, *states: str) -> Server:
    """Return an unlocked server that is shelved or in one of these states, and whose host is up."""
    server = get_unlocked_server(call, server_id)
    require_state(server, *states, *(_SHELVED if call.at_least(mv.SHELVED_ATTACHMENTS) else ()))
    if server.host:
        call.service.hypervisor(server.host)  # It raises if the host is down.
    return server
