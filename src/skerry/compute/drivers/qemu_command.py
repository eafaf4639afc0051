"""QEMU's command line. It runs in the guest's directory, so the guest's own files have no path."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from skerry.compute.drivers.homes import CONFIG_DRIVE, CONSOLE_BYTES
from skerry.compute.drivers.protocol import NIC_SLOTS, Disk, Hardware, Nic
from skerry.core.fields import Json
from skerry.host import namespaces
from skerry.host.requirements import Program

PROGRAM = Program("qemu-system-x86_64", "qemu-system-x86")
MONITOR = "qmp.sock"
PRODUCT = "OpenStack Nova"  # cloud-init looks for this in the firmware's tables.

# Every device has a fixed PCI address, so that a guest wakes to what it was suspended with.
RNG_ADDRESS, FIRST_NIC_ADDRESS = 2, 3
FIRST_DISK_ADDRESS = FIRST_NIC_ADDRESS + NIC_SLOTS

_SANDBOX = "on,obsolete=deny,spawn=deny,resourcecontrol=deny"


def kvm_works() -> bool:
    """In some nested machines /dev/kvm opens and guests then die. Those lack the processor flag."""
    has_flag = re.search(
        r"^flags\b.*\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text(), re.MULTILINE
    )
    return bool(has_flag) and os.access("/dev/kvm", os.R_OK | os.W_OK)


def uses_kvm(accelerator: str) -> bool:
    return kvm_works() if accelerator == "auto" else accelerator == "kvm"


def in_network_of(nics: Sequence[Nic]) -> list[str]:
    """Return a command prefix. A guest with no card gets a namespace with nothing in it."""
    return namespaces.enter(nics[0].namespace) if nics else ["unshare", "--net"]


def build(guest_id: str, hardware: Hardware, *, kvm: bool, waking: bool) -> list[str]:
    config = {"driver": "file", "node-name": "config", "filename": CONFIG_DRIVE, "read-only": True}
    return [
        *in_network_of(hardware.nics),
        *(PROGRAM.name, "-name", guest_id, "-uuid", hardware.uuid, "-machine", "pc"),
        *(("-accel", "kvm", "-cpu", "host") if kvm else ("-accel", "tcg", "-cpu", "max")),
        *("-smp", str(hardware.vcpus), "-m", str(hardware.ram_mib)),
        *("-nodefaults", "-no-user-config", "-display", "none"),
        *("-sandbox", _SANDBOX, "-runas", "nobody"),
        # The process stays, so that a guest that halted can be told from one that crashed.
        *("-action", "shutdown=pause,panic=pause", "-device", "pvpanic"),
        *("-global", "PIIX4_PM.disable_s3=1"),  # Nothing could wake a guest that went to sleep.
        *("-smbios", f"type=1,product={PRODUCT}"),
        *("-qmp", f"unix:{MONITOR},server=on,wait=off"),
        # A ring in memory cannot fill the disk, even while Skerry is not running.
        *("-chardev", f"ringbuf,id=console,size={CONSOLE_BYTES}", "-serial", "chardev:console"),
        *("-device", f"virtio-rng-pci,addr={RNG_ADDRESS:x}"),
        *("-blockdev", json.dumps(config), "-device", "ide-cd,drive=config"),
        *_disks(hardware.disks),
        *_nics(hardware.nics),
        *(("-S", "-incoming", "defer") if waking else ()),
    ]


def disk_name(slot: int) -> str:
    """The id of a disk's device, of its block node and of its throttle group."""
    return f"disk{slot}"


def throttle_group(disk: Disk) -> Json:
    return {"qom-type": "throttle-group", "id": disk_name(disk.slot), "limits": dict(disk.limits)}


def block_node(disk: Disk, filename: str) -> Json:
    """Open a file as raw bytes, never probing its format."""
    name = disk_name(disk.slot)
    access: Json = {"discard": "unmap", "read-only": disk.read_only}
    file = access | {"driver": "file", "filename": filename}
    return access | {"driver": "throttle", "node-name": name, "throttle-group": name, "file": file}


def disk_device(disk: Disk) -> Json:
    return {
        "driver": "virtio-blk-pci",
        "id": disk_name(disk.slot),
        "drive": disk_name(disk.slot),
        "addr": f"{FIRST_DISK_ADDRESS + disk.slot:x}",
        "serial": disk.serial[:20],
        "werror": "report",
        "share-rw": disk.shared,
    }


def _disks(disks: Sequence[Disk]) -> Iterator[str]:
    for number, disk in enumerate(sorted(disks, key=lambda each: each.slot)):
        options = {
            "-object": throttle_group(disk),
            "-blockdev": block_node(disk, str(disk.path)),
            "-device": disk_device(disk) | ({} if number else {"bootindex": 0}),
        }
        for option, value in options.items():  # JSON lets a path hold commas.
            yield from (option, json.dumps(value, ensure_ascii=False))


def _nics(nics: Sequence[Nic]) -> Iterator[str]:
    for number, nic in enumerate(nics):
        card = f"netdev=nic{number},mac={nic.mac},addr={FIRST_NIC_ADDRESS + number:x},romfile="
        yield from ("-netdev", f"tap,id=nic{number},ifname={nic.tap},script=no,downscript=no")
        yield from ("-device", f"virtio-net-pci,{card}")
