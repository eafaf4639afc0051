"""The bus address of each device, which is the same under both hypervisor drivers.

Every address follows from the guest's hardware alone, so that a resumed guest finds its devices
where they were. Network cards and virtio disks have a PCI slot each. On q35 those slots are behind
a bridge, because its root bus takes no hot-plugged device.
"""

from collections.abc import Sequence
from enum import Enum, auto

from skerry.compute.drivers.devices import NON_HOTPLUG_BUSES, Bus
from skerry.compute.drivers.protocol import CONFIG_SLOT, NIC_SLOTS, Disk, Hardware

BRIDGE_SLOT, ONBOARD_SLOT, FIRST_NIC_SLOT = 1, 2, 3
FIRST_DISK_SLOT = FIRST_NIC_SLOT + NIC_SLOTS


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
