"""The disks and network cards that a guest is given."""

from string import ascii_lowercase

from skerry.compute import guests
from skerry.compute.drivers.protocol import DISK_SLOTS, Disk, Hardware, Nic
from skerry.compute.service import ComputeService
from skerry.compute.tables import MAIN, RESCUE, Guest, Server
from skerry.core.database import Transaction
from skerry.network import bindings
from skerry.volume import attachments
from skerry.volume.tables import Attachment

ROOT, EPHEMERAL, SWAP = "root", "ephemeral", "swap"

# A disk keeps its slot whatever else comes and goes. Volumes follow these, by their letters.
_RESCUE_SLOT = 0
_LOCAL_SLOTS = {ROOT: 1, EPHEMERAL: 2, SWAP: 3}
_VOLUME_SLOTS = [_LOCAL_SLOTS[ROOT], *range(max(_LOCAL_SLOTS.values()) + 1, DISK_SLOTS)]
DEVICES = [f"/dev/vd{letter}" for letter in ascii_lowercase[: len(_VOLUME_SLOTS)]]
ROOT_DEVICE = DEVICES[0]


def local_disks(shape: Server | Guest) -> list[str]:
    present = {ROOT: shape.image_id, EPHEMERAL: shape.ephemeral, SWAP: shape.swap}
    return [name for name in present if present[name]]


def free_devices(tx: Transaction, server: Server) -> list[str]:
    """Return the names that are left for volumes other than a root volume."""
    used = {attachment.device for attachment, _ in attachments.of(tx, server.id)}
    first = 1 + len(set(local_disks(server)) - {ROOT})
    return [device for device in DEVICES[first:] if device not in used]


def slot_of(attachment: Attachment) -> int:
    assert attachment.device, "a server names the device of each of its volumes"
    return _VOLUME_SLOTS[DEVICES.index(attachment.device)]


def volume_disk(service: ComputeService, tx: Transaction, attachment: Attachment) -> Disk:
    disk = attachments.local_disk(service.volumes, tx, attachment)
    return Disk(serial=attachment.volume_id, slot=slot_of(attachment), **disk._asdict())


def disks(service: ComputeService, tx: Transaction, guest: Guest) -> list[Disk]:
    """Return a guest's disks in order. A rescue guest has all of its server's after its own."""
    files = service.hypervisor(guest.host).files
    main = guests.get(tx, guest.server_id, MAIN)
    found = [
        Disk(files.path(main.id, name), name, _LOCAL_SLOTS[name]) for name in local_disks(main)
    ]
    if guest.role == RESCUE:
        found.append(Disk(files.path(guest.id, ROOT), RESCUE, _RESCUE_SLOT))
    for attachment, _ in attachments.of(tx, guest.server_id):
        if attachment.status != "detaching":
            found.append(volume_disk(service, tx, attachment))
    return sorted(found, key=lambda disk: disk.slot)


def connect(service: ComputeService, guest: Guest) -> Hardware:
    """Plug the server's ports in, and describe what the guest starts with."""
    with service.db.read() as tx:
        plugs, found = bindings.plugs(tx, guest.server_id), disks(service, tx, guest)
    nics = [Nic(each.mac, *service.network.backend.usable().plug_guest(each)) for each in plugs]
    return Hardware(guest.server_id, guest.vcpus, guest.ram, found, nics)
