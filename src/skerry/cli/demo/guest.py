"""A 28 MiB bootable guest, built from Debian's packages without root or mounts.

At each boot it asks for an address by DHCP, runs the config drive's user data as a shell script,
and only then listens to the power button. It marks its progress on the console: GUEST-IP,
GUEST-READY, GUEST-POWER-BUTTON, GUEST-CLEAN.
"""

import gzip
import os
import re
import shutil
import struct
from collections.abc import Container
from pathlib import Path
from tempfile import TemporaryDirectory

from skerry.core import files
from skerry.core.errors import DriverError, Unavailable
from skerry.host import programs
from skerry.host.requirements import QEMU_IMG, Program

REQUIREMENTS = (Program("apt-get", "apt"), Program("mke2fs", "e2fsprogs"), QEMU_IMG)

SCRIPTS = Path(__file__).with_name("guest_files")
_KERNEL = "linux-image-cloud-amd64"
_TOOLS = ("busybox-static", "mtools", "syslinux", "syslinux-common")
_DISK_MODULES = ["virtio_pci", "virtio_blk", "virtio_scsi", "sd_mod", "ata_piix"]
_MODULES = [
    "button",
    "evdev",
    "virtio_net",
    "virtio_blk",
    "virtio-rng",
    "sr_mod",
    "ata_piix",
    "isofs",
    "nfsv4",
    "virtiofs",
    "cifs",
    "nls_utf8",
    "aes_generic",
    "ccm",
    "cmac",
    "ctr",
    "drbg",
    "ecb",
    "gcm",
    "ghash-generic",
    "jitterentropy_rng",
    "seqiv",
    "sha512_generic",
]
_MIB, _SECTOR = 2**20, 512
_BOOT_AT, _ROOT_AT, _END = 1 * _MIB, 21 * _MIB, 64 * _MIB


def build(target: Path) -> None:
    """Write the guest as a qcow2 image."""
    with TemporaryDirectory(dir=target.parent) as scratch:
        work = Path(scratch)
        debian = _Debian(work)
        disk = work / "disk.raw"
        disk.write_bytes(_boot_record(debian))
        os.truncate(disk, _END)
        _write_boot_partition(debian, work, disk)
        root = debian.tree(work / "root", _MODULES)
        programs.run(
            *("mke2fs", "-q", "-F", "-t", "ext4", "-L", "guest", "-d", root),
            *("-E", f"offset={_ROOT_AT},nodiscard", disk, f"{(_END - _ROOT_AT) // _MIB}M"),
        )
        with files.building(target) as partial:
            programs.run("qemu-img", "convert", "-f", "raw", "-O", "qcow2", disk, partial)


class _Debian:
    """The packages, unpacked."""

    def __init__(self, work: Path) -> None:
        self.root = work / "debian"
        try:
            depends = programs.run("apt-cache", "depends", _KERNEL)
            kernel = re.findall(r"Depends: (linux-image\S+)", depends)[0]
            programs.run("apt-get", "download", "-qq", kernel, *_TOOLS, cwd=work, timeout=900)
        except (DriverError, IndexError) as error:
            raise Unavailable(
                "The guest's packages could not be downloaded. On Debian for amd64 run "
                f"`sudo apt-get update`; elsewhere pass --image. {error}"
            ) from None
        for package in work.glob("*.deb"):
            programs.run("dpkg-deb", "--extract", package, self.root, timeout=300)
        self.busybox = next(self.root.glob("**/bin/busybox"))
        self.kernel = next(self.root.glob("boot/vmlinuz-*"))
        self._release = self.kernel.name.removeprefix("vmlinuz-")
        self._modules = next(self.root.glob(f"**/lib/modules/{self._release}"))
        programs.run(self.busybox, "depmod", "-b", self._modules.parents[2], self._release)

    def tree(self, directory: Path, modules: Container[str]) -> Path:
        """Make a file system of busybox, these modules, and the scripts of the same name."""
        shutil.copytree(SCRIPTS / directory.name, directory)
        for script in directory.rglob("*"):
            script.chmod(0o755)  # A wheel does not keep modes.
        for name in ("bin", "sbin", "dev", "proc", "sys", "mnt", "run", "tmp"):
            (directory / name).mkdir()
        shutil.copy(self.busybox, directory / "bin")
        for applet in set(programs.run(self.busybox, "--list").split()) - {"busybox"}:
            (directory / "bin" / applet).symlink_to("busybox")
        (directory / "sbin/modprobe").symlink_to("../bin/busybox")  # The kernel calls it there.
        for line in (self._modules / "modules.dep").read_text().splitlines():
            needed = line.replace(":", " ").split()
            for module in needed if Path(needed[0]).name.partition(".")[0] in modules else ():
                copy = directory / "lib/modules" / self._release / module
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self._modules / module, copy)
        programs.run(self.busybox, "depmod", "-b", directory, self._release)
        return directory


def _write_boot_partition(debian: _Debian, work: Path, disk: Path) -> None:
    initrd, archive = debian.tree(work / "initrd", _DISK_MODULES), work / "initrd.cpio"
    names = "".join(f"{path.relative_to(initrd)}\n" for path in sorted(initrd.rglob("*")))
    cpio = (debian.busybox, "cpio", "-o", "-H", "newc", "-R", "0:0", "-F", archive)
    programs.run(*cpio, stdin=names, cwd=initrd)
    archive.write_bytes(gzip.compress(archive.read_bytes(), 1))
    tools = ("env", f"PATH={debian.root / 'usr/bin'}:{programs.SEARCH_PATH}")
    partition = ("-i", f"{disk.name}@@{_BOOT_AT}")
    geometry = (
        "-T",
        str((_ROOT_AT - _BOOT_AT) // _SECTOR),
        "-h",
        "16",
        "-s",
        "63",
        "-H",
        str(_BOOT_AT // _SECTOR),
    )
    programs.run(*tools, "mformat", *partition, *geometry, "::", cwd=work)
    contents = {
        "vmlinuz": debian.kernel,
        "initrd": archive,
        "syslinux.cfg": SCRIPTS / "syslinux.cfg",
    }
    for name, source in contents.items():
        programs.run(*tools, "mcopy", *partition, source, f"::{name}", cwd=work)
    programs.run(*tools, "syslinux", "--offset", str(_BOOT_AT), "--install", disk)


def _boot_record(debian: _Debian) -> bytes:
    def partition(flags: int, kind: int, start: int, end: int) -> bytes:
        by_sector = b"\xfe\xff\xff"  # In place of cylinder, head and sector.
        sectors = (start // _SECTOR, (end - start) // _SECTOR)
        return struct.pack("<B3sB3sII", flags, by_sector, kind, by_sector, *sectors)

    code = (debian.root / "usr/lib/syslinux/mbr/mbr.bin").read_bytes().ljust(446, b"\0")
    table = partition(0x80, 0x0E, _BOOT_AT, _ROOT_AT) + partition(0, 0x83, _ROOT_AT, _END)
    return code + table.ljust(64, b"\0") + b"\x55\xaa"
