"""Steps that several operations take."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from skerry.cluster.courier import carried
from skerry.compute import config_drive, guests, hardware, shutdowns, switchboard
from skerry.compute.drivers.protocol import LocalDisk
from skerry.compute.hardware import EPHEMERAL, ROOT, SWAP
from skerry.compute.service import ComputeService
from skerry.compute.tables import ACTIONS, GUESTS, MAIN, NEXT, Action, Guest, Server
from skerry.core.operations import Job, step, waiting_step
from skerry.host.disk_images import DiskImage
from skerry.image import copies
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
    console = service.hypervisor(main.host).console(main.id) if main and role == NEXT else b""
    with _local_disks(service, guest, main if copying else None) as disks:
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


@contextmanager
def _local_disks(
    service: ComputeService, guest: Guest, original: Guest | None
) -> Iterator[dict[str, LocalDisk]]:
    """Yield what a guest's disks are made from, with every file on its node."""
    node = service.node_of(guest)
    disks = {
        EPHEMERAL: LocalDisk(guest.ephemeral * 1024, "ext4"),
        SWAP: LocalDisk(guest.swap, "swap"),
    }
    if guest.source_id:
        disks[ROOT] = LocalDisk(guest.disk * 1024, copies.on(service.images, node, guest.source_id))
    with ExitStack() as stack:
        for name, size_gib in ((ROOT, guest.disk), (EPHEMERAL, guest.ephemeral)):
            if original and name in hardware.local_disks(original):
                path = service.hypervisor(original.host).files.path(original.id, name)
                here = carried(service.cluster, guest.id, path, service.node_of(original), node)
                copy = DiskImage(stack.enter_context(here), "raw")
                disks[name] = LocalDisk(size_gib * 1024, copy)
        yield {name: disks[name] for name in hardware.local_disks(guest)}
