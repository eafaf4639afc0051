"""Steps that turn a server's root disk into the image that its action names."""

from contextlib import AbstractContextManager
from pathlib import Path

from skerry.compute import disks, guests, hardware, hardware_properties
from skerry.compute.drivers.protocol import Freeze, Power
from skerry.compute.operations.endings import put_back
from skerry.compute.operations.steps import ServerJob, action_of
from skerry.compute.tables import MAIN, SERVERS, Guest
from skerry.core.operations import step
from skerry.image import captures
from skerry.volume.located import held_still


@step
def capture(job: ServerJob) -> None:
    service = job.service

    def write(target: Path) -> str:
        with job.read() as (tx, _):
            guest = guests.get(tx, job.id, MAIN)
        hypervisor = service.hypervisor(guest.host)
        with _without_other_writers(job, guest):
            if hypervisor.power(guest.id) is Power.RUNNING:
                return hypervisor.export_live(guest.id, disks.ROOT_SLOT, target, _freeze(guest))
            with hardware.root_file(service, guest) as root:
                return hypervisor.files.export(root, target)

    if image_id := action_of(job).image_id:
        captures.store(service.images, image_id, write)


@step
def drop_image(job: ServerJob) -> None:
    """An image that is all that is left of the server stays."""
    image_id = action_of(job).image_id
    with job.write() as (tx, server):
        if image_id and server.host:
            captures.discard(job.service.images, tx, image_id, server.id)
            if server.shelved_image_id == image_id:
                SERVERS.update(tx, server, shelved_image_id=None, shelved_at=None)


def undo(job: ServerJob) -> None:
    drop_image(job)
    put_back(job)


def _without_other_writers(job: ServerJob, guest: Guest) -> AbstractContextManager[None]:
    """A root volume may be multiattach, and a guest's mirror sees only that guest's writes."""
    with job.read() as (tx, _):
        ids = [] if guest.image_id else [hardware.root_volume(tx, job.id).id]
    return held_still(job.service.volumes, ids, but=job.id)


def _freeze(guest: Guest) -> Freeze:
    if hardware_properties.is_on(guest.hardware_properties, "os_require_quiesce"):
        return Freeze.REQUIRED
    return Freeze.IF_POSSIBLE if hardware.devices_of(guest).guest_agent else Freeze.NEVER
