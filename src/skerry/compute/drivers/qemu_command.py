"""QEMU's command line. It runs in the guest's directory, so the guest's own files have no path."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from skerry.compute.drivers.protocol import Disk, Guest
from skerry.host import namespaces

PROGRAM = "qemu-system-x86_64"
CONFIG_DRIVE, CONSOLE, MONITOR, ROOT_DISK = "config.iso", "console.log", "qmp.sock", "root.raw"

_SANDBOX = "on,obsolete=deny,spawn=deny,resourcecontrol=deny"


def kvm_works() -> bool:
    """In some nested machines /dev/kvm opens and guests then die. Those lack the processor flag."""
    has_flag = re.search(
        r"^flags\b.*\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text(), re.MULTILINE
    )
    return bool(has_flag) and os.access("/dev/kvm", os.R_OK | os.W_OK)


def build(guest: Guest, disks: Sequence[Disk], *, kvm: bool) -> list[str]:
    return [
        *(namespaces.enter(guest.nics[0].namespace) if guest.nics else ()),
        *(PROGRAM, "-name", guest.id, "-uuid", guest.id, "-machine", "pc"),
        *(("-accel", "kvm", "-cpu", "host") if kvm else ("-accel", "tcg", "-cpu", "max")),
        *("-smp", str(guest.vcpus), "-m", str(guest.ram_mib)),
        *("-nodefaults", "-no-user-config", "-display", "none"),
        *("-sandbox", _SANDBOX, "-runas", "nobody"),
        "-no-shutdown",  # So that a guest that halted can be told from one that crashed.
        *("-smbios", "type=1,product=OpenStack Nova"),  # cloud-init looks for this.
        *("-qmp", f"unix:{MONITOR},server=on,wait=off"),
        *("-chardev", f"file,id=console,path={CONSOLE},append=on", "-serial", "chardev:console"),
        *("-device", "virtio-rng-pci"),
        *_file("config", Path(CONFIG_DRIVE), {"read-only": True}),
        *("-device", "ide-cd,drive=config"),
        *_disks(disks),
        *_nics(guest),
    ]


def _disks(disks: Sequence[Disk]) -> Iterator[str]:
    for number, disk in enumerate(disks):
        yield from _file(f"disk{number}", disk.path, {"discard": "unmap"})
        device = f"virtio-blk-pci,drive=disk{number},serial={disk.serial[:20]},werror=report"
        yield from ("-device", device + (",bootindex=0" if number == 0 else ""))


def _nics(guest: Guest) -> Iterator[str]:
    for number, nic in enumerate(guest.nics):
        yield from ("-netdev", f"tap,id=nic{number},ifname={nic.tap},script=no,downscript=no")
        yield from ("-device", f"virtio-net-pci,netdev=nic{number},mac={nic.mac},romfile=")


def _file(name: str, path: Path, options: dict[str, object]) -> tuple[str, str]:
    """Open a file as raw bytes, never probing its format. JSON lets its path hold commas."""
    node = {"driver": "file", "node-name": name, "filename": str(path), **options}
    return "-blockdev", json.dumps(node, ensure_ascii=False)
