"""Detaching a volume from a server."""

from skerry.compute.api_common import ComputeCall
from skerry.compute.hardware import disks
from skerry.compute.hardware.properties import devices_of
from skerry.compute.instance_actions.records import open_action
from skerry.compute.servers.lookup import require_not_migrating
from skerry.compute.volume_attachments.lookup import (
    get_attachment,
    get_idle_server,
    require_pluggable,
)
from skerry.compute.volume_attachments.steps import LIFECYCLE, AttachmentJob, plug, unplug
from skerry.core.errors import Invalid
from skerry.core.operations import operation, step
from skerry.volume.attachments.statuses import begin_detaching, release_attachment
from skerry.volume.tables import ATTACHMENTS, VOLUMES


def detach_volume(ctx: ComputeCall, server_id: str, volume_id: str) -> None:
    """Admit a detach. A guest must release the disk itself, so a paused server is refused."""
    server = get_idle_server(ctx, server_id, "active", "stopped", "resized")
    attachment = get_attachment(ctx, server.id, volume_id)
    if disks.is_root(attachment):
        raise Invalid(f"Volume {volume_id} is the server's root disk, and cannot be detached.")
    if attachment.status != "attached":
        raise Invalid(f"Volume {volume_id} is {attachment.status}, and must be attached.")
    require_not_migrating(VOLUMES.get(ctx.tx, attachment.volume_id))
    require_pluggable(server, disks.address_of_volume(attachment, devices_of(server)).bus)
    begin_detaching(ctx.tx, attachment.id)
    open_action(ctx.tx, ctx.caller, server, "detach_volume")
    attachment = ATTACHMENTS.get(ctx.tx, attachment.id)
    ctx.service.engine.start(ctx.tx, detach_volume_operation, attachment)


@operation(
    "volume.detach_from_guest.v1", LIFECYCLE, during="detaching", failed="attached", undo=plug
)
def detach_volume_operation(job: AttachmentJob) -> None:
    unplug(job)
    release(job)


@step
def release(job: AttachmentJob) -> None:
    with job.write() as (tx, attachment):
        LIFECYCLE.end_operation(tx, attachment)
        release_attachment(tx, job.id, job.operation_id)
