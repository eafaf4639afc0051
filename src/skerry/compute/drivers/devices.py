"""A guest's virtual hardware, apart from its disks and network cards, and what a host offers."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple


class Bus(StrEnum):
    VIRTIO = "virtio"
    SCSI = "scsi"
    SATA = "sata"
    IDE = "ide"
    USB = "usb"


# The buses whose drives cannot change while the guest is on, and how many drives each takes.
NON_HOTPLUG_BUSES = {Bus.SATA: 6, Bus.IDE: 4, Bus.USB: 8}


class Firmware(StrEnum):
    BIOS = "bios"
    UEFI = "uefi"
    SECURE_BOOT = "secure-boot"  # UEFI that starts only what its enrolled keys have signed.


# Nova's name for each model, and QEMU's.
NIC_MODELS = {
    "virtio": "virtio-net-pci",
    **{
        name: name for name in ("e1000", "e1000e", "igb", "ne2k_pci", "pcnet", "rtl8139", "vmxnet3")
    },
}
VIDEO_MODELS = {
    "vga": "VGA",
    "virtio": "virtio-vga",
    "cirrus": "cirrus-vga",
    "qxl": "qxl-vga",
    "bochs": "bochs-display",
    "vmvga": "vmware-svga",
}


class Tpm(NamedTuple):
    version: str  # "1.2" or "2.0".
    model: str  # "tpm-tis" or "tpm-crb".


class Topology(NamedTuple):
    sockets: int
    cores: int  # In each socket.
    threads: int  # In each core.


class Devices(NamedTuple):
    machine_type: str = "pc"
    firmware: Firmware = Firmware.BIOS
    topology: Topology | None = None
    disk_bus: Bus = Bus.VIRTIO  # The default for disks.
    cdrom_bus: Bus = Bus.IDE  # The default for CD drives.
    scsi_controller: bool = False
    nic_model: str = "virtio"
    video_model: str | None = None
    tablet: bool = False  # It lets a viewer's pointer and the guest's stay together.
    rng: bool = True
    watchdog: bool = False  # It resets the guest.
    guest_agent: bool = False
    tpm: Tpm | None = None
    local_clock: bool = False  # The real-time clock shows the host's time zone, and not UTC.
    config_drive: bool = True
    disk_bridge: bool = False  # A second PCI bus, for the disks that the first has no room for.

    @property
    def is_q35(self) -> bool:
        return "q35" in self.machine_type


class Cpu(NamedTuple):
    """The processor that a host's guests see. One that is emulated has no vendor and no flags."""

    accelerator: str = ""  # "kvm" or "tcg".
    vendor: str = ""
    flags: Sequence[str] = ()


class Features(NamedTuple):
    """What a host can give its guests."""

    machine_types: Mapping[str, str] = {}  # Each name or alias, with the version that it means.
    nic_models: Sequence[str] = ()
    video_models: Sequence[str] = ()
    firmware: Sequence[Firmware] = ()
    tpm: bool = False
    cpu: Cpu = Cpu()
    virtiofs: bool = False
    migrates_shares: bool = False  # A guest that has shares can leave and arrive while it runs.
