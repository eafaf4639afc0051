"""Which disks a server has, and the slot, the bus and the device name of each."""

from collections import Counter
from collections.abc import Iterable, Sequence
from string import ascii_lowercase
from typing import NamedTuple

from msgspec import structs

from skerry.compute.drivers.devices import NON_HOTPLUG_BUSES, Bus, Devices
from skerry.compute.drivers.protocol import BRIDGED_SLOTS, CDROM_SLOT, DISK_SLOTS
from skerry.compute.hardware import disks
from skerry.compute.hardware.properties import devices_of
from skerry.compute.tables import Guest, LocalMapping, Server
from skerry.core.database import Transaction
from skerry.core.errors import Invalid, WrongStatus
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.tables import Attachment, Volume

# The names of local disks. Ephemeral ones after the first are "ephemeral1" and so on.
ROOT, EPHEMERAL, SWAP, CDROM = "root", "ephemeral", "swap", "cdrom"

# A disk keeps its slot when others are attached or detached. Local disks have the first slots, and
# a volume's slot follows from the last letter of its device name.
RESCUE_SLOT, ROOT_SLOT = 0, 1
_LOCAL_SLOTS = {ROOT: ROOT_SLOT, EPHEMERAL: 2, SWAP: 3, CDROM: CDROM_SLOT}
_VOLUME_SLOTS = [ROOT_SLOT, *range(_LOCAL_SLOTS[SWAP] + 1, DISK_SLOTS), *BRIDGED_SLOTS]
LETTERS = ascii_lowercase[: len(_VOLUME_SLOTS)]
_PREFIXES = {Bus.VIRTIO: "/dev/vd", Bus.IDE: "/dev/hd"}


class DiskAddress(NamedTuple):
    """Where a disk appears in a guest. The fields are those of the drivers' `Disk`."""

    slot: int
    bus: Bus
    cdrom: bool = False
    boot_index: int | None = None
    bridged: bool = False


def local(config: Server | Guest) -> dict[str, LocalMapping]:
    """Return the local disks by name: those that the request mapped, and the flavor's others."""
    sizes = {ROOT: config.disk * 1024, EPHEMERAL: config.ephemeral * 1024, SWAP: config.swap}
    found = {name: LocalMapping(name, size) for name, size in sizes.items() if size}
    for mapping in config.local_mappings:  # The root disk always has the flavor's size.
        is_root = mapping.name == ROOT
        found[mapping.name] = structs.replace(mapping, size_mib=sizes[ROOT]) if is_root else mapping
    return found


def address_of_local(mapping: LocalMapping, devices: Devices) -> DiskAddress:
    """The root disk boots before the CD. While it is blank, the firmware goes on to the CD."""
    # Each ephemeral disk after the first takes a device letter, and the slot of that letter.
    slot = (
        _LOCAL_SLOTS.get(mapping.name) or _VOLUME_SLOTS[int(mapping.name.removeprefix(EPHEMERAL))]
    )
    is_cdrom, boot_index = mapping.name == CDROM, {ROOT: 0, CDROM: 1}.get(mapping.name)
    bus = bus_of(mapping.bus, devices, cdrom=is_cdrom)
    return DiskAddress(slot, bus, is_cdrom, boot_index, devices.disk_bridge)


def address_of_volume(attachment: Attachment, devices: Devices) -> DiskAddress:
    bus = bus_of(attachment.disk_bus, devices, cdrom=attachment.is_cdrom)
    boot_index = 0 if is_root(attachment) else attachment.boot_index
    return DiskAddress(
        slot_of(attachment), bus, attachment.is_cdrom, boot_index, devices.disk_bridge
    )


def bus_of(named: str | None, devices: Devices, *, cdrom: bool = False) -> Bus:
    return Bus(named) if named else devices.cdrom_bus if cdrom else devices.disk_bus


def slot_of(attachment: Attachment) -> int:
    assert attachment.device, "a server names the device of each of its volumes"
    return _VOLUME_SLOTS[LETTERS.index(attachment.device[-1])]


def is_root(attachment: Attachment) -> bool:
    return slot_of(attachment) == ROOT_SLOT


def device_name(letter: str, bus: Bus) -> str:
    return _PREFIXES.get(bus, "/dev/sd") + letter


def local_device_names(
    server: Server, devices: Devices, attached: Iterable[Attachment]
) -> dict[str, str]:
    """Return the likely device name of each local disk, and of the root disk if it is a volume."""
    roots = (address_of_volume(each, devices) for each in attached if is_root(each))
    addresses = {ROOT: next(roots, DiskAddress(ROOT_SLOT, devices.disk_bus))}
    addresses |= {k: address_of_local(v, devices) for k, v in local(server).items() if k != CDROM}
    letters = {bus: iter(LETTERS) for bus in Bus}
    in_order = sorted(addresses.items(), key=lambda item: item[1].slot)
    return {name: device_name(next(letters[at.bus]), at.bus) for name, at in in_order}


def letters_of(server: Server) -> str:
    """Return a letter for each disk that a server can have."""
    return LETTERS if devices_of(server).disk_bridge else LETTERS[: -len(BRIDGED_SLOTS)]


def free_letters(server: Server, attached: Iterable[Attachment]) -> list[str]:
    """Return the device letters, as in /dev/vdX, that are free for volumes other than the root."""
    used = {(attachment.device or "")[-1:] for attachment in attached}
    first = 1 + len(local(server).keys() - {ROOT, CDROM})
    return [letter for letter in letters_of(server)[first:] if letter not in used]


def require_bus_capacity(
    devices: Devices, mappings: Iterable[LocalMapping], attached: Sequence[Attachment]
) -> set[Bus]:
    """Refuse disks that do not fit on the buses of these devices. Return the buses in use."""
    addresses = [address_of_local(each, devices) for each in mappings]
    for attachment in attached:
        addresses.append(address := address_of_volume(attachment, devices))
        if attachment.read_only and not address.cdrom and address.bus in (Bus.IDE, Bus.SATA):
            raise Invalid(f"Volume {attachment.volume_id} is read-only, which {address.bus} lacks.")
    counts = Counter(each.bus for each in addresses)
    counts.update([devices.cdrom_bus] * devices.config_drive)
    if devices.is_q35 and Bus.IDE in (*counts, devices.disk_bus, devices.cdrom_bus):
        raise Invalid("A q35 machine has no ide bus. Use sata for hw_disk_bus and hw_cdrom_bus.")
    for bus, most in NON_HOTPLUG_BUSES.items():
        if counts[bus] > most:
            raise Invalid(
                f"The {bus} bus takes {most} drives, and the server would have {counts[bus]} "
                "on it, counting any config drive."
            )
    return {*counts, devices.disk_bus}


def root_volume(tx: Transaction, server_id: str) -> Volume:
    for attachment, volume in attached_volumes(tx, server_id):
        if disks.is_root(attachment):
            return volume
    raise WrongStatus(f"Server {server_id} has no root disk: its build was reset. Delete it.")
