"""Choosing a guest's hardware, and connecting it to its server's volumes and ports."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from skerry.compute import disks, guests, hardware_properties
from skerry.compute.disks import CDROM, ROOT
from skerry.compute.drivers.devices import Bus, Devices
from skerry.compute.drivers.protocol import Disk, Hardware, Nic
from skerry.compute.hardware_properties import MACHINE_TYPE
from skerry.compute.service import ComputeService, Host
from skerry.compute.tables import MAIN, RESCUE, Guest, LocalMapping, Server
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, WrongStatus
from skerry.network import bindings, wiring
from skerry.volume import attachments, links
from skerry.volume.located import locate
from skerry.volume.tables import Attachment, Volume

Shape = TypeVar("Shape", Server, Guest)


def devices_of(shape: Server | Guest) -> Devices:
    return hardware_properties.devices(shape.hardware_properties, shape.hardware_specs, shape.vcpus)


def fitted(
    shape: Shape, attached: Sequence[Attachment], others: Iterable[LocalMapping] = ()
) -> Shape:
    """Refuse hardware that cannot take these disks, and add a SCSI controller if they need one.

    The controller is stored, since it must stay when its last disk is detached.
    """
    hardware_properties.disk_limits(shape.hardware_specs)
    mappings = [*disks.local(shape).values(), *others]
    if Bus.SCSI in disks.require_room(devices_of(shape), mappings, attached):
        return _with(shape, hw_scsi_model="virtio-scsi")
    return shape


def vetoes(hosts: Iterable[Host], shape: Server | Guest) -> dict[str, str]:
    """Say why each host that cannot give this hardware is ruled out. Refuse it if none can."""
    wanted, working = devices_of(shape), [host for host in hosts if not host.outage]
    lacks = {h.name: hardware_properties.lacking(wanted, h.features) for h in working}
    if lacks and all(lacks.values()):
        raise Invalid(f"No host for this server can honour {lacks[working[0].name]}.")
    return {name: f"cannot honour {lack}" for name, lack in lacks.items() if lack}


def on_host(shape: Shape, host: Host) -> Shape:
    """Give the machine type the version that it has on a host, so that no later QEMU changes it."""
    vetoes([host], shape)
    asked = shape.hardware_properties[MACHINE_TYPE]
    return _with(shape, hw_machine_type=host.features.machine_types.get(asked, asked))


def volume_disk(service: ComputeService, guest: Guest, attachment: Attachment) -> Disk:
    """Make a volume usable on a guest's node."""
    reached = links.reach(service.volumes, attachment.id, service.node_of(guest))
    place = disks.place_volume(attachment, devices_of(guest))
    return Disk(serial=attachment.volume_id, **reached._asdict(), **place._asdict())


def root_volume(tx: Transaction, server_id: str) -> Volume:
    for attachment, volume in attachments.of(tx, server_id):
        if disks.is_root(attachment):
            return volume
    raise WrongStatus(f"Server {server_id} has no root disk: its build was reset. Delete it.")


def root_file(service: ComputeService, guest: Guest) -> AbstractContextManager[Path]:
    """Yield where a guest's node can read its root disk."""
    if guest.image_id:
        return nullcontext(service.hypervisor(guest.host).files.path(guest.id, ROOT))
    with service.db.read() as tx:
        volume = root_volume(tx, guest.server_id)
    return locate(service.volumes, volume).file_on(service.node_of(guest), guest.id)


def connect(service: ComputeService, guest: Guest) -> Hardware:
    """Give a guest's node the server's ports and volumes, and describe what it starts with."""
    with service.db.read() as tx:
        plugs, held = bindings.plugs(tx, guest.server_id), attachments.of(tx, guest.server_id)
        main = guests.get(tx, guest.server_id, MAIN)
    devices = devices_of(guest)
    found = list(_local_disks(service, main, devices))
    found += [volume_disk(service, guest, each) for each, _ in held if each.status != "detaching"]
    if guest.role == RESCUE:  # It boots from its own disks, and has its server's after them.
        found = [each._replace(boot_index=None) for each in found if each.serial != CDROM]
        found += [
            each._replace(serial=RESCUE, slot=disks.RESCUE_SLOT) if each.serial == ROOT else each
            for each in _local_disks(service, guest, devices)
        ]
    found.sort(key=lambda disk: disk.slot)
    node = service.node_of(guest)
    nics = [Nic(each.mac, *service.network.driver_on(node).plug_guest(each)) for each in plugs]
    wiring.update_guest_services(service.network)
    return Hardware(guest.server_id, guest.vcpus, guest.ram, found, nics, devices)


def disconnect(service: ComputeService, server_id: str, node: str) -> None:
    """Undo `connect`, on a node where no guest of the server runs."""
    bindings.unplug(service.network, server_id, node)
    with service.db.read() as tx:
        held = attachments.of(tx, server_id)
    for attachment, _ in held:
        if attachment.link_node == node:
            links.cut(service.volumes, attachment.id)


def _local_disks(service: ComputeService, owner: Guest, devices: Devices) -> Iterator[Disk]:
    files = service.hypervisor(owner.host).files
    limits = hardware_properties.disk_limits(owner.hardware_specs)
    for name, mapping in disks.local(owner).items():
        place = disks.place_local(mapping, devices)
        path = files.path(owner.id, name)
        yield Disk(path, name, read_only=place.cdrom, limits=limits, **place._asdict())


def _with(shape: Shape, **properties: str) -> Shape:
    return structs.replace(shape, hardware_properties=shape.hardware_properties | properties)
