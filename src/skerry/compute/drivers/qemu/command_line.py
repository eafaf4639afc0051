"""QEMU's command line. QEMU runs in the guest's directory, so paths there are relative."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from skerry.compute.drivers.common import addresses, host_support, ovmf, swtpm, virtiofsd
from skerry.compute.drivers.common.addresses import Onboard, PciAddress
from skerry.compute.drivers.common.base import PRODUCT, disk_name, enter_network_namespace
from skerry.compute.drivers.common.guest_agent import CHANNEL
from skerry.compute.drivers.common.guest_files import CONSOLE_BYTES, drives_of, uefi_variables
from skerry.compute.drivers.devices import NIC_MODELS, VIDEO_MODELS, Bus, Devices, Firmware
from skerry.compute.drivers.protocol import Disk, Hardware, Nic
from skerry.compute.drivers.qemu import serial_port
from skerry.core.fields import Json

MONITOR, AGENT = "qmp.sock", "agent.sock"
BRIDGE = "bridge"  # The id of the PCI bus that a q35 machine has its cards and disks on.

_DISK_BRIDGE = "more"
_SANDBOX = "on,obsolete=deny,spawn=deny,resourcecontrol=deny"
_CONFIG_IDE_UNIT = 2


def build(
    guest_id: str, hardware: Hardware, *, kvm: bool, vhost: bool, resuming: bool
) -> list[str]:
    """The caller adds an object named by `secret_name` for each encrypted disk."""
    devices, drives = hardware.devices, drives_of(hardware, Path())
    topology = devices.topology._asdict().items() if devices.topology else ()
    return [
        *enter_network_namespace(hardware.nics),
        *(host_support.PROGRAM.name, "-name", guest_id, "-uuid", hardware.uuid),
        *_machine(devices),
        *(("-accel", "kvm", "-cpu", "host") if kvm else ("-accel", "tcg", "-cpu", "max")),
        *("-smp", ",".join([str(hardware.vcpus), *(f"{k}={v}" for k, v in topology)])),
        *("-m", str(hardware.ram_mib)),
        *("-rtc", "base=localtime" if devices.local_clock else "base=utc"),
        *("-nodefaults", "-no-user-config", "-display", "none"),
        *("-sandbox", _SANDBOX, *host_support.run_as("nobody")),
        # The process stays, so that a guest that halted can be told from one that crashed.
        # After a panic, the guest's kernel may have been told to reboot or to dump its memory.
        *("-action", "shutdown=pause,panic=none", "-device", "pvpanic"),
        *("-smbios", f"type=1,product={PRODUCT}"),
        *("-qmp", f"unix:{MONITOR},server=on,wait=off"),
        *("-chardev", f"ringbuf,id={serial_port.CHARDEV},size={CONSOLE_BYTES}"),
        *("-serial", f"chardev:{serial_port.CHARDEV}"),
        *_onboard(hardware, drives),
        *_tpm(devices),
        *_drives(drives, devices),
        *_nics(hardware.nics, devices, vhost=vhost),
        *_shares(hardware),
        *(("-S", "-incoming", "defer") if resuming else ()),
    ]


def throttle_group(disk: Disk) -> Json:
    return {"qom-type": "throttle-group", "id": disk_name(disk.slot), "limits": dict(disk.limits)}


def secret_name(slot: int) -> str:
    return f"{disk_name(slot)}-key"


def block_node(disk: Disk, filename: str) -> Json:
    name, file = disk_name(disk.slot), file_node(disk, filename, secret_name(disk.slot))
    throttle = {"driver": "throttle", "node-name": name, "throttle-group": name, "file": file}
    return _access(disk) | throttle


def file_node(disk: Disk, filename: str, secret: str) -> Json:
    """Open a file as raw bytes or as LUKS, never probing its format."""
    file = _access(disk) | {"driver": "file", "filename": filename}
    luks = _access(disk) | {"driver": "luks", "key-secret": secret, "file": file}
    return luks if disk.key else file


def disk_device(disk: Disk, *, q35: bool, unit: int = 0) -> Json:
    kind, name, serial = "cd" if disk.cdrom else "hd", disk_name(disk.slot), disk.guest_serial
    placed: dict[Bus, Json] = {
        Bus.VIRTIO: {"driver": "virtio-blk-pci"}
        | _pci_slot(addresses.of_virtio_disk(disk.slot, q35=q35, bridged=disk.bridged), q35=q35),
        Bus.SCSI: {"driver": f"scsi-{kind}", "bus": "scsi.0", "scsi-id": 0, "lun": disk.slot}
        | {"device_id": serial or name},
        Bus.SATA: {"driver": f"ide-{kind}", "bus": f"{'ide' if q35 else 'sata'}.{unit}"},
        Bus.IDE: {"driver": f"ide-{kind}", "bus": f"ide.{unit // 2}", "unit": unit % 2},
        Bus.USB: {"driver": "usb-storage", "bus": "usb.0", "port": str(unit + 2)},
    }
    shared = {"id": name, "drive": name, "werror": "report", "share-rw": disk.shared}
    return placed[disk.bus] | shared | ({"serial": serial} if serial else {})


def netdev_name(slot: int) -> str:
    return f"nic{slot}"


def nic_device(nic: Nic, model: str, *, q35: bool) -> Json:
    card = {"driver": NIC_MODELS[model], "netdev": netdev_name(nic.slot), "mac": nic.mac}
    return card | _pci_slot(addresses.of_nic(nic.slot, q35=q35), q35=q35) | {"romfile": ""}


def _access(disk: Disk) -> Json:
    cache = {"cache": {"direct": True}} if disk.direct else {}
    return {"discard": "unmap", "read-only": disk.read_only, **cache}


def _machine(devices: Devices) -> Iterator[str]:
    is_secure = devices.firmware is Firmware.SECURE_BOOT
    # Without graphics, the BIOS copies its screen to the serial port, and so to the console log.
    yield from ("-machine", f"{devices.machine_type},graphics=off{',smm=on' if is_secure else ''}")
    # Nothing could wake a guest that went to sleep.
    yield from ("-global", f"{'ICH9-LPC' if devices.is_q35 else 'PIIX4_PM'}.disable_s3=1")
    if is_secure:
        yield from ("-global", "driver=cfi.pflash01,property=secure,value=on")
    if devices.firmware is not Firmware.BIOS:
        code = ovmf.find(devices.firmware).code
        # Otherwise QEMU reopens the files at a suspend, which it may not once it has given up root.
        flash = "if=pflash,format=raw,auto-read-only=off"
        yield from ("-drive", f"{flash},readonly=on,file={code}")
        yield from ("-drive", f"{flash},file={uefi_variables(devices.firmware)}")
    if devices.is_q35:
        yield from ("-device", f"pcie-root-port,id=root,chassis=1,addr={addresses.BRIDGE_SLOT}")
        yield from ("-device", f"pcie-pci-bridge,id={BRIDGE},bus=root")
    if devices.disk_bridge and devices.is_q35:
        yield from (
            "-device",
            f"pcie-root-port,id=root2,chassis=3,addr={addresses.SECOND_PORT_SLOT}",
        )
        yield from ("-device", f"pcie-pci-bridge,id={_DISK_BRIDGE},bus=root2")
    elif devices.disk_bridge:
        place = f"addr={addresses.DISK_BRIDGE_SLOT:x}"
        yield from ("-device", f"pci-bridge,id={_DISK_BRIDGE},chassis_nr=1,{place}")


def _onboard(hardware: Hardware, drives: Sequence[Disk]) -> Iterator[str]:
    devices, present = hardware.devices, addresses.onboard(hardware, drives)
    models = {
        Onboard.VIDEO: VIDEO_MODELS.get(devices.video_model or ""),
        Onboard.USB: "qemu-xhci,id=usb,p2=15,p3=15",
        Onboard.SCSI: "virtio-scsi-pci,id=scsi",
        Onboard.SATA: "ahci,id=sata",
        Onboard.SERIAL: "virtio-serial-pci",
        Onboard.RNG: "virtio-rng-pci",
        Onboard.WATCHDOG: "i6300esb",
    }
    shared = ",multifunction=on" if len(present) > 1 else ""
    for function, device in enumerate(present):
        yield from ("-device", f"{models[device]},addr={addresses.ONBOARD_SLOT}.{function}{shared}")
    if devices.video_model:  # It listens nowhere. Each viewer's socket is handed to it.
        yield from ("-vnc", "none,share=force-shared")
    if devices.tablet:
        yield from ("-device", "usb-tablet,bus=usb.0,port=1")
    if devices.guest_agent:
        yield from ("-chardev", f"socket,id=agent,path={AGENT},server=on,wait=off")
        yield from ("-device", f"virtserialport,chardev=agent,name={CHANNEL}")


def _tpm(devices: Devices) -> Iterator[str]:
    if devices.tpm:
        yield from ("-chardev", f"socket,id=swtpm,path={swtpm.SOCKET}")
        yield from ("-tpmdev", "emulator,id=tpm,chardev=swtpm")
        yield from ("-device", f"{devices.tpm.model},tpmdev=tpm")


def _drives(drives: Sequence[Disk], devices: Devices) -> Iterator[str]:
    units, ranks = addresses.units(drives, _CONFIG_IDE_UNIT), addresses.boot_order(drives)
    for drive in drives:
        device = disk_device(drive, q35=devices.is_q35, unit=units.get(drive.slot, 0))
        options = {
            "-object": throttle_group(drive),
            "-blockdev": block_node(drive, str(drive.path)),
            "-device": device | ({"bootindex": ranks[drive.slot]} if drive.slot in ranks else {}),
        }
        for option, value in options.items():  # JSON lets a path hold commas.
            yield from (option, json.dumps(value, ensure_ascii=False))


def _nics(nics: Sequence[Nic], devices: Devices, *, vhost: bool) -> Iterator[str]:
    in_kernel = ",vhost=on" if vhost and devices.nic_model == "virtio" else ""
    for nic in nics:
        tap = f"tap,id={netdev_name(nic.slot)},ifname={nic.tap},script=no,downscript=no"
        yield from ("-netdev", tap + in_kernel)
        yield from ("-device", json.dumps(nic_device(nic, devices.nic_model, q35=devices.is_q35)))


def _shares(hardware: Hardware) -> Iterator[str]:
    if hardware.shares:  # virtiofsd reads and writes the guest's memory.
        memory = f"memory-backend-memfd,id=pc.ram,size={hardware.ram_mib}M,share=on"
        yield from ("-object", memory, "-machine", "memory-backend=pc.ram")
    q35 = hardware.devices.is_q35
    for number, share in enumerate(hardware.shares):
        device = {"driver": "vhost-user-fs-pci", "chardev": f"share{number}", "tag": share.tag}
        device |= _pci_slot(addresses.of_share(number, q35=q35), q35=q35)
        yield from ("-chardev", f"socket,id=share{number},path={virtiofsd.socket(number)}")
        yield from ("-device", json.dumps(device))


def _pci_slot(address: PciAddress, *, q35: bool) -> dict[str, str]:
    is_bridged = address.bus == addresses.disk_bridge_bus(q35=q35)
    bus = _DISK_BRIDGE if is_bridged else BRIDGE if q35 else "pci.0"
    return {"addr": f"{address.slot:x}", "bus": bus}
