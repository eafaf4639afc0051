"""Steps that several operations take."""

from skerry.compute import config_drive, guests, hardware, shutdowns, switchboard
from skerry.compute.drivers.protocol import LocalDisk
from skerry.compute.hardware import EPHEMERAL, ROOT, SWAP
from skerry.compute.service import ComputeService
from skerry.compute.tables import ACTIONS, GUESTS, MAIN, NEXT, Action, Guest, Server
from skerry.core.database import Transaction
from skerry.core.operations import Job, step, waiting_step
from skerry.host.disk_images import DiskImage
from skerry.image import images
from skerry.network import bindings

ServerJob = Job[ComputeService, Server]


def action_of(job: ServerJob) -> Action:
    with job.read() as (tx, server):
        assert server.action_id
        return ACTIONS.get(tx, server.action_id)


def shut_down(job: ServerJob) -> None:
    ask_guest(job)
    power_off(job)


@waiting_step
def ask_guest(job: ServerJob) -> None:
    shutdowns.ask(job.service, job.id, action_of(job), job.record)


@step
def power_off(job: ServerJob) -> None:
    switchboard.power_off(job.service, job.current().id)


@step
def prepare(job: ServerJob, role: str, *, copying: bool = False) -> None:
    """Make a guest's files. With `copying`, its disks start as copies of the main guest's."""
    service = job.service
    with job.read() as (tx, server):
        guest, main = guests.get(tx, job.id, role), guests.find(tx, job.id, MAIN)
        zone = service.hosts[guest.host].settings.availability_zone
        drive = config_drive.contents(server, guest, zone, bindings.plugs(tx, job.id))
        disks = _local_disks(service, tx, guest, main if copying else None)
    console = service.hypervisor(main.host).console(main.id) if main and role == NEXT else b""
    service.hypervisor(guest.host).files.prepare(guest.id, drive, disks, console)
    with job.write() as (tx, _):
        GUESTS.update(tx, GUESTS.get(tx, guest.id), admin_password=None)


@step
def switch(job: ServerJob, role: str) -> None:
    """Make the guest that has this role the main one."""
    with job.write() as (tx, server):
        main = guests.find(tx, job.id, MAIN)
        if not main or main.id == server.interrupted_guest_id:  # Or this step has run before.
            guests.promote(job.service, tx, server, guests.get(tx, job.id, role))


def _local_disks(
    service: ComputeService, tx: Transaction, guest: Guest, original: Guest | None
) -> dict[str, LocalDisk]:
    disks = {
        EPHEMERAL: LocalDisk(guest.ephemeral * 1024, "ext4"),
        SWAP: LocalDisk(guest.swap, "swap"),
    }
    if guest.source_id:
        disks[ROOT] = LocalDisk(guest.disk * 1024, images.data(service.images, tx, guest.source_id))
    if original:
        for name, size_gib in ((ROOT, guest.disk), (EPHEMERAL, guest.ephemeral)):
            if name in hardware.local_disks(original):
                path = service.hypervisor(original.host).files.path(original.id, name)
                disks[name] = LocalDisk(size_gib * 1024, DiskImage(path, "raw"))
    return {name: disks[name] for name in hardware.local_disks(guest)}
