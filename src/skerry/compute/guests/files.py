"""Creating a guest's files on its host: its local disks, config drive, console log and NVRAM."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from skerry.cluster.file_transfer import transferred
from skerry.compute.drivers.protocol import LocalDisk
from skerry.compute.guests import nvram
from skerry.compute.guests.lookup import find_guest, get_guest
from skerry.compute.hardware import disks
from skerry.compute.hardware.disks import CDROM, ROOT, SWAP
from skerry.compute.metadata.config_drive import config_drive_files
from skerry.compute.service import ComputeService, ServerJob
from skerry.compute.tables import GUESTS, MAIN, NEXT, SERVERS, Guest, LocalMapping, Server
from skerry.core.database import Transaction
from skerry.host.disk_images import DiskImage
from skerry.image.images.store import fetch_image


def create_guest_files(job: ServerJob, role: str, *, copying: bool = False) -> None:
    """Create the files of the guest with this role. With `copying`, copy the main guest's disks."""
    service = job.service
    with job.read() as (tx, server):
        guest, main = get_guest(tx, job.id, role), find_guest(tx, job.id, MAIN)
        drive = _drive(service, tx, server, guest)
    inherits = role == NEXT and server.status != "evacuating"
    console = service.hypervisor(main.host).console(main.id) if main and inherits else b""
    inherited = nvram.read(service, job.id, main) if inherits else {}
    with _local_disks(service, guest, main if copying else None) as local:
        service.hypervisor(guest.host).files.prepare(guest.id, drive, local, console, inherited)
    with job.write() as (tx, _):
        GUESTS.update(tx, GUESTS.get(tx, guest.id), admin_password=None)


def replace_config_drive(service: ComputeService, server_id: str) -> None:
    """Write the main guest's drive from the server's rows, while no step changes its guests."""
    with service.engine.locks.hold(server_id):
        with service.db.read() as tx:
            guest = get_guest(tx, server_id, MAIN)
            drive = _drive(service, tx, SERVERS.get(tx, server_id), guest)
        service.hypervisor(guest.host).files.replace_drive(guest.id, drive)


def _drive(
    service: ComputeService, tx: Transaction, server: Server, guest: Guest
) -> dict[str, bytes]:
    return config_drive_files(tx, server, guest, service.zone_of(tx, guest.host))


def create_copy_files(service: ComputeService, source: Guest, target: Guest) -> None:
    """Create the files of a live migration's target. QEMU then fills all disks but the CD."""
    old, new = (service.hypervisor(each.host).files for each in (source, target))
    with ExitStack() as stack:
        found = {}
        if CDROM in disks.local(source):
            path, nodes = old.path(source.id, CDROM), map(service.node_of, (source, target))
            here = stack.enter_context(transferred(service.cluster, target.id, path, *nodes))
            found[CDROM] = LocalDisk(0, DiskImage(here, "raw"))
        new.prepare_copy(target.id, old.outline(source.id), found)


@contextmanager
def _local_disks(
    service: ComputeService, guest: Guest, original: Guest | None
) -> Iterator[dict[str, LocalDisk]]:
    """Yield the source of each local disk, with every file brought to the guest's node."""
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
    return LocalDisk(
        mapping.size_mib, fetch_image(service.images, service.node_of(guest), image_id)
    )
