"""The bus address of each device, which is the same under both hypervisor drivers.

Every address follows from the guest's hardware alone, so that a resumed guest finds its devices
where they were. Network cards and virtio disks have a PCI slot each. On q35 those slots are behind
a bridge, because its root bus takes no hot-plugged device. The last disks are behind a further
bridge, which on other machine types takes the last slot of the first bus.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from skerry.compute.drivers.devices import NON_HOTPLUG_BUSES, Bus
from skerry.compute.drivers.protocol import CONFIG_SLOT, DISK_SLOTS, NIC_SLOTS, Disk, Hardware

BRIDGE_SLOT, ONBOARD_SLOT, FIRST_NIC_SLOT = 1, 2, 3
FIRST_DISK_SLOT = FIRST_NIC_SLOT + NIC_SLOTS
_FIRST_BRIDGED = DISK_SLOTS - 1
DISK_BRIDGE_SLOT = FIRST_DISK_SLOT + _FIRST_BRIDGED
_FIRST_SHARE_SLOT = 20  # On that bridge, after its disks.
SECOND_PORT_SLOT = 3  # On q35, the root port that leads to that bridge.


class PciAddress(NamedTuple):
    bus: int  # The firmware and libvirt number the buses alike.
    slot: int

    def __str__(self) -> str:
        return f"0000:{self.bus:02x}:{self.slot:02x}.0"


def device_bus(*, q35: bool) -> int:
    return 2 if q35 else 0


def disk_bridge_bus(*, q35: bool) -> int:
    return 4 if q35 else 1


def of_nic(slot: int, *, q35: bool) -> PciAddress:
    return PciAddress(device_bus(q35=q35), FIRST_NIC_SLOT + slot)


def of_share(number: int, *, q35: bool) -> PciAddress:
    return PciAddress(disk_bridge_bus(q35=q35), _FIRST_SHARE_SLOT + number)


def of_virtio_disk(slot: int, *, q35: bool, bridged: bool) -> PciAddress:
    if bridged and slot >= _FIRST_BRIDGED:
        return PciAddress(disk_bridge_bus(q35=q35), 1 + slot - _FIRST_BRIDGED)
    return PciAddress(device_bus(q35=q35), FIRST_DISK_SLOT + slot)


class Onboard(Enum):
    VIDEO = auto()
    USB = auto()
    SCSI = auto()
    SATA = auto()
    SERIAL = auto()
    RNG = auto()
    WATCHDOG = auto()


def onboard(hardware: Hardware, drives: Sequence[Disk]) -> list[Onboard]:
    """Return the devices that share `ONBOARD_SLOT`, in the order of their PCI functions."""
    devices, buses = hardware.devices, {drive.bus for drive in drives}
    present = {
        Onboard.VIDEO: devices.video_model is not None,
        Onboard.USB: devices.tablet or Bus.USB in buses,
        Onboard.SCSI: devices.scsi_controller,
        Onboard.SATA: Bus.SATA in buses and not devices.is_q35,  # q35 has one built in.
        Onboard.SERIAL: devices.guest_agent,
        Onboard.RNG: devices.rng,
        Onboard.WATCHDOG: devices.watchdog,
    }
    return [device for device in present if present[device]]


def units(drives: Sequence[Disk], config_ide_unit: int) -> dict[int, int]:
    """Number the drives on each of the `NON_HOTPLUG_BUSES` from 0, and return the numbers by slot.

    On IDE the config drive has a fixed unit, which differs between the two drivers.
    """
    found = {
        drive.slot: config_ide_unit
        for drive in drives
        if (drive.slot, drive.bus) == (CONFIG_SLOT, Bus.IDE)
    }
    for bus, count in NON_HOTPLUG_BUSES.items():
        slots = sorted(drive.slot for drive in drives if drive.bus is bus)
        taken = [found[slot] for slot in slots if slot in found]
        free = (unit for unit in range(count) if unit not in taken)
        found |= zip([slot for slot in slots if slot not in found], free, strict=False)
    return found


def boot_order(drives: Sequence[Disk]) -> dict[int, int]:
    """Return each bootable drive's rank by slot. If none has an index, the first one boots."""
    indexed = sorted((each.boot_index, each.slot) for each in drives if each.boot_index is not None)
    slots = [slot for _, slot in indexed] or sorted(each.slot for each in drives)[:1]
    return {slot: rank for rank, slot in enumerate(slots)}
