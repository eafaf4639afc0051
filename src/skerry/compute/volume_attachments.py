"""Volumes that come and go while a server lives."""

from msgspec import Struct, field

from skerry.compute import actions, disks, hardware, history, operations
from skerry.compute.actions import ComputeContext
from skerry.compute.drivers.devices import FIXED_BUSES, Bus
from skerry.compute.tables import SERVERS, Server
from skerry.core.errors import Conflict, Forbidden, Invalid, NotFound
from skerry.volume import attachments
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Attachment


class NewAttachment(Struct, forbid_unknown_fields=True):
    volume_id: str = field(name="volumeId")
    device: str | None = None


def of(ctx: ComputeContext, server_id: str) -> list[Attachment]:
    server = ctx.owned(SERVERS, server_id)
    return [attachment for attachment, _ in attachments.of(ctx.tx, server.id)]


def get(ctx: ComputeContext, server_id: str, volume_id: str) -> Attachment:
    for attachment in of(ctx, server_id):
        if attachment.volume_id == volume_id:
            return attachment
    raise NotFound(f"Volume {volume_id} is not attached to server {server_id}.")


def attach(ctx: ComputeContext, server_id: str, new: NewAttachment) -> Attachment:
    """As with Nova on KVM, the guest names its disks itself, so `device` is only a wish."""
    server = _at_rest(ctx, server_id, "active paused stopped resized")
    with ctx.as_owner(server) as owner:
        volume = owner.owned(VOLUMES, new.volume_id)
    if new.device and not new.device.startswith("/dev/"):
        raise Invalid(f"'device' must be a path such as /dev/vdb, not '{new.device}'.")
    attached, bus = of(ctx, server.id), hardware.devices_of(server).disk_bus
    if any(new.device == each.device for each in attached):
        raise Conflict(f"The device {new.device} is in use.")
    if not (free := [disks.device_name(x, bus) for x in disks.free_letters(server, attached)]):
        raise Forbidden(f"A server can have no more than {len(disks.LETTERS)} disks.")
    _require_changeable(server, bus)
    device = new.device if new.device in free else free[0]
    attachment = Attachment(volume_id=volume.id, server_id=server.id, device=device)
    attachment = attachments.reserve(ctx.tx, volume, attachment)
    hardware.fitted(server, [*attached, attachment])
    history.open_action(ctx.tx, ctx.caller, server, "attach_volume")
    return ctx.service.engine.start(ctx.tx, operations.attach_volume, attachment)


def detach(ctx: ComputeContext, server_id: str, volume_id: str) -> None:
    """A guest must agree to lose a disk, which one that is paused cannot."""
    server = _at_rest(ctx, server_id, "active stopped resized")
    attachment = get(ctx, server.id, volume_id)
    if disks.is_root(attachment):
        raise Invalid(f"Volume {volume_id} is the server's root disk, and cannot be detached.")
    if attachment.status != "attached":
        raise Invalid(f"Volume {volume_id} is {attachment.status}, and must be attached.")
    _require_changeable(server, disks.place_volume(attachment, hardware.devices_of(server)).bus)
    attachments.begin_detaching(ctx.tx, attachment.id)
    history.open_action(ctx.tx, ctx.caller, server, "detach_volume")
    attachment = ATTACHMENTS.get(ctx.tx, attachment.id)
    ctx.service.engine.start(ctx.tx, operations.detach_volume, attachment)


def _require_changeable(server: Server, bus: Bus) -> None:
    if bus in FIXED_BUSES and server.status != "stopped":
        raise Conflict(f"Drives on the {bus} bus cannot be hot-plugged. Stop the server first.")


def _at_rest(ctx: ComputeContext, server_id: str, states: str) -> Server:
    server = actions.unlocked(ctx, server_id)
    actions.require_state(server, states)
    ctx.service.hypervisor(server.host)
    return server
