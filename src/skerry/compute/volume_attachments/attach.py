"""Attaching a volume to a server."""

from typing import Annotated

from msgspec import field

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body, ComputeCall
from skerry.compute.hardware import disks
from skerry.compute.hardware.device_tags import DeviceTag
from skerry.compute.hardware.properties import devices_of
from skerry.compute.hardware.validation import validate_hardware
from skerry.compute.instance_actions.records import open_action
from skerry.compute.volume_attachments.lookup import (
    get_idle_server,
    list_attachments,
    require_pluggable,
)
from skerry.compute.volume_attachments.steps import LIFECYCLE, AttachmentJob, plug, unplug
from skerry.core.errors import Conflict, Forbidden, Invalid
from skerry.core.operations import attempt, operation, step, stored_as
from skerry.http.microversions import versioned
from skerry.volume.attachments.create import reserve_volume
from skerry.volume.attachments.statuses import complete_attachment, release_attachment
from skerry.volume.tables import VOLUMES, Attachment


class NewAttachment(Body):
    volume_id: str = field(name="volumeId")
    device: str | None = None
    tag: Annotated[DeviceTag | None, versioned(since=mv.TAGGED_ATTACHMENTS)] = None
    delete_on_termination: Annotated[bool, versioned(since=mv.ATTACHMENT_DELETE_ON_TERMINATION)] = (
        False
    )


def attach_volume(ctx: ComputeCall, server_id: str, new: NewAttachment) -> Attachment:
    """Admit an attach. As with Nova on KVM, the guest names its disks, so `device` is a hint."""
    server = get_idle_server(ctx, server_id, "active", "paused", "stopped", "resized")
    with ctx.as_owner(server) as owner:
        volume = owner.owned(VOLUMES, new.volume_id)
    if new.device and not new.device.startswith("/dev/"):
        raise Invalid(f"'device' must be a path such as /dev/vdb, not '{new.device}'.")
    attached, bus = list_attachments(ctx, server.id), devices_of(server).disk_bus
    if any(new.device == each.device for each in attached):
        raise Conflict(f"The device {new.device} is in use.")
    if not (free := [disks.device_name(x, bus) for x in disks.free_letters(server, attached)]):
        raise Forbidden(f"A server can have no more than {len(disks.letters_of(server))} disks.")
    require_pluggable(server, bus)
    device = new.device if new.device in free else free[0]
    attachment = Attachment(
        volume_id=volume.id,
        server_id=server.id,
        device=device,
        tag=new.tag,
        delete_on_termination=new.delete_on_termination,
    )
    attachment = reserve_volume(ctx.tx, volume, attachment)
    validate_hardware(server, [*attached, attachment])
    open_action(ctx.tx, ctx.caller, server, "attach_volume")
    return ctx.service.engine.start(ctx.tx, attach_volume_operation, attachment)


@operation("volume.attach_to_guest.v1", LIFECYCLE, during="attaching", failed="attached")
def attach_volume_operation(job: AttachmentJob) -> None:
    if reason := attempt(plug, job):
        unplug(job)
        cancel(job, reason)
    else:
        complete(job)


@step
def complete(job: AttachmentJob) -> None:
    with job.write() as (tx, attachment):
        LIFECYCLE.end_operation(tx, attachment)
        complete_attachment(tx, job.id, job.operation_id)


@step
@stored_as("withdraw")
def cancel(job: AttachmentJob, reason: str) -> None:
    with job.write() as (tx, attachment):
        LIFECYCLE.end_operation(tx, attachment, reason)
        release_attachment(tx, job.id)
