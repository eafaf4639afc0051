"""Connecting a guest to its server's volumes and ports, and disconnecting it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from skerry.compute.drivers.devices import Devices
from skerry.compute.drivers.protocol import Disk, Hardware, Nic
from skerry.compute.guests.lookup import get_guest
from skerry.compute.guests.shares import awaited_directories, shared_directories
from skerry.compute.hardware import disks
from skerry.compute.hardware.disks import CDROM, ROOT, root_volume
from skerry.compute.hardware.properties import devices_of, disk_limits
from skerry.compute.service import ComputeService
from skerry.compute.tables import GUESTS, INTERFACES, MAIN, RESCUE, Guest
from skerry.core.errors import WrongStatus
from skerry.network import sync
from skerry.network.ports import bindings
from skerry.volume.attachments.guest_disks import GuestDisk, close_guest_disk, open_guest_disk
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.disks import locate_disk
from skerry.volume.tables import Attachment


def connect_volume(
    service: ComputeService, guest: Guest, attachment: Attachment, *, migrating: bool = False
) -> Disk:
    """Make a volume usable on a guest's node, and describe it as a disk."""
    opened = open_guest_disk(
        service.volumes, attachment.id, service.node_of(guest), migrating=migrating
    )
    return as_disk(guest, attachment, opened)


def as_disk(guest: Guest, attachment: Attachment, opened: GuestDisk) -> Disk:
    address = disks.address_of_volume(attachment, devices_of(guest))
    return Disk(serial=attachment.volume_id, **opened._asdict(), **address._asdict())


def root_disk_file(service: ComputeService, guest: Guest) -> AbstractContextManager[Path]:
    """Yield where a guest's node can read its root disk."""
    if guest.image_id:
        return nullcontext(service.hypervisor(guest.host).files.path(guest.id, ROOT))
    with service.db.read() as tx:
        volume = root_volume(tx, guest.server_id)
    return locate_disk(service.volumes, volume).file_on(service.node_of(guest), guest.id)


def connect_guest(service: ComputeService, guest: Guest, *, migrating: bool = False) -> Hardware:
    """Bring the server's ports and volumes to a guest's node, and describe the guest's hardware.

    With `migrating`, the main guest runs and keeps them too.
    """
    with service.db.read() as tx:
        leaving = {
            each.id for each in INTERFACES.all(tx, server_id=guest.server_id, status="detaching")
        }
        ports = [port for port in bindings.ports_of(tx, guest.server_id) if port.id not in leaving]
        plugs = {port.position: bindings.plug(tx, port) for port in ports}
        attached = attached_volumes(tx, guest.server_id)
        main = get_guest(tx, guest.server_id, MAIN)
        if GUESTS.get(tx, guest.id).evacuated:  # This node was cut off in the middle of a step.
            raise WrongStatus(f"Server {guest.server_id} has been evacuated from this node.")
    devices = devices_of(guest)
    found = list(_local_disks(service, guest if migrating else main, devices))
    found += [
        connect_volume(service, guest, each, migrating=migrating)
        for each, _ in attached
        if each.status != "detaching"
    ]
    if guest.role == RESCUE:  # It boots from its own disks, and also sees the main guest's.
        found = [each._replace(boot_index=None) for each in found if each.serial != CDROM]
        found += [
            each._replace(serial=RESCUE, slot=disks.RESCUE_SLOT) if each.serial == ROOT else each
            for each in _local_disks(service, guest, devices)
        ]
    found.sort(key=lambda disk: disk.slot)
    network = service.network.driver_on(node := service.node_of(guest))
    is_tap_taken = migrating and node == service.node_of(main)
    plug = network.plug_standby if is_tap_taken else network.plug_guest
    nics = [Nic(each.mac, *plug(each), slot) for slot, each in plugs.items()]
    sync.update_guest_services(service.network)
    shares = (
        awaited_directories(service, guest.server_id)
        if migrating
        else shared_directories(service, guest.server_id, node)
    )
    return Hardware(guest.server_id, guest.vcpus, guest.ram, found, nics, devices, shares)


def disconnect_server(service: ComputeService, server_id: str, node: str) -> None:
    """Undo `connect_guest`, on a node where no guest of the server runs."""
    bindings.unplug(service.network, server_id, node)
    with service.db.read() as tx:
        attached = attached_volumes(tx, server_id)
    for attachment, _ in attached:
        if attachment.link_node == node:
            close_guest_disk(service.volumes, attachment.id)


def _local_disks(service: ComputeService, owner: Guest, devices: Devices) -> Iterator[Disk]:
    files = service.hypervisor(owner.host).files
    limits = disk_limits(owner.hardware_specs)
    for name, mapping in disks.local(owner).items():
        address = disks.address_of_local(mapping, devices)
        path = files.path(owner.id, name)
        yield Disk(path, name, read_only=address.cdrom, limits=limits, **address._asdict())
