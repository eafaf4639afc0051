"""A directory for each guest: its disks, its config drive, its console log and its saved memory."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import psutil

from skerry.compute.drivers.protocol import FILES, Capacity, LocalDisk
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.host import disk_images, iso, programs
from skerry.host.disk_images import DiskImage
from skerry.host.machine import disk_space
from skerry.host.requirements import QEMU_IMG, Program

CONFIG_DRIVE, CONSOLE, OLDER_CONSOLE = "config.iso", "console.log", "console.log.0"
MEMORY = "memory"
CONSOLE_BYTES = 128 * 1024  # Of each of the two console files, and of what is shown.
REQUIREMENTS = (QEMU_IMG, Program("mke2fs", "e2fsprogs"), Program("mkswap", "util-linux"))

_MIB = 2**20
_FORMATTERS = {
    "ext4": ("mke2fs", "-q", "-t", "ext4", "-L", "ephemeral0"),  # The label that cloud-init mounts.
    "swap": ("mkswap",),
}
_LONG = 6 * 3600


class Homes:
    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def of(self, guest_id: str) -> Path:
        return self._directory / guest_id

    def prepared(self, guest_id: str) -> Path:
        if not (self.of(guest_id) / CONFIG_DRIVE).exists():
            raise DriverError(f"The files of guest {guest_id} are missing.")
        return self.of(guest_id)

    def capacity(self) -> Capacity:
        ram_mib = psutil.virtual_memory().total // _MIB
        return Capacity(os.cpu_count() or 1, ram_mib, disk_space(self._directory))

    def prepare(
        self,
        guest_id: str,
        drive: Mapping[str, bytes],
        disks: Mapping[str, LocalDisk],
        console: bytes = b"",
    ) -> None:
        home = self.of(guest_id)
        if (home / CONFIG_DRIVE).exists():
            return
        for name, disk in disks.items():
            _make(self.path(guest_id, name), disk)
        files.write(home / CONSOLE, console)
        iso.write(home / CONFIG_DRIVE, "config-2", drive)  # Last, as it marks the guest prepared.

    def path(self, guest_id: str, disk: str) -> Path:
        return self.of(guest_id) / f"{disk}.raw"

    def export(self, disk: Path, target: Path) -> str:
        source = ("--force-share", "-f", "raw", disk)  # A guest that is paused keeps its lock.
        programs.run("qemu-img", "convert", "-O", "qcow2", *source, target, timeout=_LONG)
        return "qcow2"

    def has_memory(self, guest_id: str) -> bool:
        return (self.of(guest_id) / MEMORY).exists()

    def drop_memory(self, guest_id: str) -> None:
        """Memory that came back after a power cut would no longer match the guest's disks."""
        had_memory = self.has_memory(guest_id)
        files.remove(self.of(guest_id) / MEMORY)
        if had_memory:
            files.sync(self.of(guest_id))

    def console(self, guest_id: str) -> bytes:
        logs = (self.of(guest_id) / name for name in (OLDER_CONSOLE, CONSOLE))
        return b"".join(files.tail(log, CONSOLE_BYTES) for log in logs)[-CONSOLE_BYTES:]

    def extend_console(self, guest_id: str, output: bytes) -> None:
        log = self.of(guest_id) / CONSOLE
        if log.exists() and log.stat().st_size + len(output) > CONSOLE_BYTES:
            log.replace(log.with_name(OLDER_CONSOLE))
        with log.open("ab") as file:
            file.write(output)

    def remove(self, guest_id: str) -> None:
        files.remove_tree(self.of(guest_id))

    def inventory(self) -> Iterator[Item]:
        return (Item(home.name, FILES) for home in files.children(self._directory))


def _make(path: Path, disk: LocalDisk) -> None:
    if isinstance(disk.content, DiskImage):
        disk_images.make_raw(path, disk.size_mib // 1024, disk.content)
        return
    with files.building(path) as partial:
        os.truncate(partial, disk.size_mib * _MIB)
        programs.run(*_FORMATTERS[disk.content], partial, timeout=600)
