"""The disks and network cards that a guest is given."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from string import ascii_lowercase

from skerry.compute import guests
from skerry.compute.drivers.protocol import DISK_SLOTS, Disk, Hardware, Nic
from skerry.compute.service import ComputeService
from skerry.compute.tables import MAIN, RESCUE, Guest, Server
from skerry.core.database import Transaction
from skerry.network import bindings, wiring
from skerry.volume import attachments, links
from skerry.volume.located import locate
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


def volume_disk(service: ComputeService, guest: Guest, attachment: Attachment) -> Disk:
    """Make a volume usable on a guest's node."""
    disk = links.reach(service.volumes, attachment.id, service.node_of(guest))
    return Disk(serial=attachment.volume_id, slot=slot_of(attachment), **disk._asdict())


def root_file(service: ComputeService, guest: Guest) -> AbstractContextManager[Path]:
    """Yield where a guest's node can read its root disk."""
    if guest.image_id:
        return nullcontext(service.hypervisor(guest.host).files.path(guest.id, ROOT))
    with service.db.read() as tx:
        held = attachments.of(tx, guest.server_id)
    volume = next(volume for attachment, volume in held if attachment.device == ROOT_DEVICE)
    return locate(service.volumes, volume).file_on(service.node_of(guest), guest.id)


def connect(service: ComputeService, guest: Guest) -> Hardware:
    """Give a guest's node the server's ports and volumes, and describe what it starts with."""
    with service.db.read() as tx:
        plugs, held = bindings.plugs(tx, guest.server_id), attachments.of(tx, guest.server_id)
        main = guests.get(tx, guest.server_id, MAIN)
    files = service.hypervisor(guest.host).files
    disks = [Disk(files.path(main.id, n), n, _LOCAL_SLOTS[n]) for n in local_disks(main)]
    if guest.role == RESCUE:  # It has all of its server's disks after its own.
        disks.append(Disk(files.path(guest.id, ROOT), RESCUE, _RESCUE_SLOT))
    disks += [volume_disk(service, guest, each) for each, _ in held if each.status != "detaching"]
    disks.sort(key=lambda disk: disk.slot)
    node = service.node_of(guest)
    nics = [Nic(each.mac, *service.network.driver_on(node).plug_guest(each)) for each in plugs]
    wiring.publish_names(service.network)
    return Hardware(guest.server_id, guest.vcpus, guest.ram, disks, nics)


def disconnect(service: ComputeService, server_id: str, node: str) -> None:
    """Undo `connect`, on a node where no guest of the server runs."""
    bindings.unplug(service.network, server_id, node)
    with service.db.read() as tx:
        held = attachments.of(tx, server_id)
    for attachment, _ in held:
        if attachment.link_node == node:
            links.cut(service.volumes, attachment.id)
