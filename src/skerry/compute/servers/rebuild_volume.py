"""The part of a rebuild that writes the image to a server's root volume."""

from skerry.compute.flavors.image_requirements import require_min_ram
from skerry.compute.guests.delete import delete_guests
from skerry.compute.guests.lookup import get_guest, guests_of
from skerry.compute.guests.power import power_off_guests
from skerry.compute.guests.records import make_main_guest
from skerry.compute.hardware.disks import is_root, root_volume
from skerry.compute.hardware.root_disk import RootDisk
from skerry.compute.servers.steps import wait_for_volumes
from skerry.compute.service import ComputeContext, ServerJob
from skerry.compute.tables import MAIN, NEXT, SERVERS, Server
from skerry.core.context import Caller, Context
from skerry.core.errors import DriverError, Invalid, WrongStatus
from skerry.core.operations import step, waiting_step
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.tables import Volume
from skerry.volume.volumes.reimage import require_reimageable, start_reimage
from skerry.volume.volumes.sources import Source, image_source


def reimaged_root(ctx: ComputeContext, server: Server, image_id: str) -> RootDisk:
    """Describe the root volume as it will be, or refuse an image that cannot be written to it."""
    _, image = _admit(ctx, server, image_id)
    properties = image.inherited["image_metadata"]
    require_min_ram(server.ram, properties)
    return RootDisk(None, 0, properties, is_iso=False)


def _admit(ctx: ComputeContext, server: Server, image_id: str) -> tuple[Volume, Source]:
    volume, volumes = root_volume(ctx.tx, server.id), ctx.service.volumes
    image = image_source(ctx.on(volumes), image_id)
    if volume.multiattach:
        raise Invalid(f"Volume {volume.id} is multiattach, so a rebuild cannot write to it.")
    if volume.operation_id or volume.status not in ("in-use", "error"):
        raise WrongStatus(f"Volume {volume.id} is {volume.status}, and must be in-use.")
    (root,) = (each for each, _ in attached_volumes(ctx.tx, server.id) if is_root(each))
    if root.read_only:
        raise Invalid(f"Volume {volume.id} is attached read-only, so a rebuild cannot write to it.")
    require_reimageable(volumes, ctx.tx, volume, image, besides=[root.id])
    return volume, image


@step
def reimage(job: ServerJob) -> None:
    """Close the volume, and start the operation that writes it."""
    power_off_guests(job.service, job.id)
    with job.write() as (tx, server):
        if root_volume(tx, job.id).status != "downloading":  # Otherwise this step has run already.
            # The request's caller could use the image, which is all that needed checking.
            ctx = Context(job.service, tx, Caller(roles=frozenset({"admin"})))
            image_id = get_guest(tx, job.id, NEXT).source_id or ""
            start_reimage(job.service.volumes, tx, *_admit(ctx, server, image_id))


@waiting_step
def await_reimage(job: ServerJob) -> None:
    wait_for_volumes(job)
    with job.read() as (tx, _):
        if (volume := root_volume(tx, job.id)).in_doubt:
            raise DriverError(
                f"The image could not be written to volume {volume.id}. {volume.fault}"
            )


@waiting_step
def is_root_volume_sound(job: ServerJob) -> bool:
    wait_for_volumes(job)
    with job.read() as (tx, _):
        return not root_volume(tx, job.id).in_doubt


@step
def leave_powered_off(job: ServerJob) -> None:
    """Undo a rebuild whose volume may hold half an image. Another rebuild can mend that."""
    power_off_guests(job.service, job.id)
    with job.write() as (tx, server):
        server = make_main_guest(job.service, tx, server, get_guest(tx, job.id, MAIN))
        SERVERS.update(tx, server, runs=False)
        others = [guest for guest in guests_of(tx, job.id) if guest.role != MAIN]
    delete_guests(job, others)
