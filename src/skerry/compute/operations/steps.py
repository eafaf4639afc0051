"""Steps that several operations take."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from skerry.cluster.file_transfer import transferred
from skerry.compute import config_drive, disks, guests, nvram, shutdowns, switchboard
from skerry.compute.disks import CDROM, ROOT, SWAP
from skerry.compute.drivers.protocol import LocalDisk
from skerry.compute.service import ComputeService
from skerry.compute.tables import ACTIONS, GUESTS, MAIN, NEXT, Action, Guest, LocalMapping, Server
from skerry.core.database import Transaction
from skerry.core.lifecycle import is_held
from skerry.core.operations import Job, step, waiting_step
from skerry.host.disk_images import DiskImage
from skerry.image import copies
from skerry.network import bindings
from skerry.volume.tables import ATTACHMENTS, VOLUMES, Volume

ServerJob = Job[ComputeService, Server]


def action_of(job: ServerJob) -> Action:
    with job.read() as (tx, server):
        assert server.action_id
        return ACTIONS.get(tx, server.action_id)


def await_volumes(job: ServerJob) -> None:
    """Wait for the volumes that are being made for the server, even if its build was reset."""

    def being_made(tx: Transaction) -> Volume | None:
        new = [attachment["volume_id"] for attachment in job.record(tx).new_volumes]
        ids = [*new, *(each.volume_id for each in ATTACHMENTS.all(tx, server_id=job.id))]
        return VOLUMES.first(tx, is_held(VOLUMES), id=set(ids), status="creating") if ids else None

    job.wait_for(being_made)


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
    make_files(job, role, copying=copying)


def make_files(job: ServerJob, role: str, *, copying: bool = False) -> None:
    """With `copying`, the guest's disks start as copies of the main guest's."""
    service = job.service
    with job.read() as (tx, server):
        guest, main = guests.get(tx, job.id, role), guests.find(tx, job.id, MAIN)
        zone = service.hosts[guest.host].settings.availability_zone
        drive = config_drive.contents(server, guest, zone, bindings.plugs(tx, job.id))
    console = service.hypervisor(main.host).console(main.id) if main and role == NEXT else b""
    inherited = nvram.read(service, job.id, main) if role == NEXT else {}
    with _local_disks(service, guest, main if copying else None) as local:
        service.hypervisor(guest.host).files.prepare(guest.id, drive, local, console, inherited)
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
    copied = disks.local(original).keys() - {SWAP} if original else set()
    with ExitStack() as stack:
        found = {}
        for name, mapping in disks.local(guest).items():
            if original and name in copied:
                path = service.hypervisor(original.host).files.path(original.id, name)
                nodes = service.node_of(original), service.node_of(guest)
                here = stack.enter_context(transferred(service.cluster, guest.id, path, *nodes))
                found[name] = LocalDisk(mapping.size_mib, DiskImage(here, "raw"))
            else:
                found[name] = _new_disk(service, guest, mapping)
        yield found


def _new_disk(service: ComputeService, guest: Guest, mapping: LocalMapping) -> LocalDisk:
    if mapping.name not in (ROOT, CDROM):
        return LocalDisk(mapping.size_mib, "swap" if mapping.name == SWAP else "ext4")
    image_id = guest.image_id if mapping.name == CDROM else guest.source_id
    assert image_id, "a guest with a local root disk has an image"
    if mapping.name == ROOT and image_id == guest.image_id and CDROM in disks.local(guest):
        return LocalDisk(mapping.size_mib, "blank")
    return LocalDisk(mapping.size_mib, copies.on(service.images, service.node_of(guest), image_id))
