"""A directory for each guest: its disks, config drive, NVRAM, console log and saved memory."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import psutil

from skerry.compute.drivers.common import ovmf, swtpm
from skerry.compute.drivers.devices import Firmware
from skerry.compute.drivers.live_migration import Outline
from skerry.compute.drivers.protocol import CONFIG_SLOT, FILES, Capacity, Disk, Hardware, LocalDisk
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.host import disk_images, iso, programs
from skerry.host.daemons import reason_in
from skerry.host.disk_images import DiskImage
from skerry.host.machine import disk_space
from skerry.host.requirements import QEMU_IMG, Program

CONFIG_DRIVE, CONSOLE, OLDER_CONSOLE = "config.iso", "console.log", "console.log.0"
MEMORY, QEMU_LOG = "memory", "qemu.log"
VHOST = "vhost-net"  # A marker file, which says that the guest was booted with vhost-net.
CONSOLE_BYTES = 128 * 1024  # The size of each of the two log files, and of the output shown.
REQUIREMENTS = (QEMU_IMG, Program("mke2fs", "e2fsprogs"), Program("mkswap", "util-linux"))

_MIB = 2**20
_DRIVE_LABEL = "config-2"
_EXPORT_SECONDS = 6 * 3600
_BIOS_RESET = b"\x1bc\x1b[?7l\x1b[2J"  # It would clear a reader's terminal, and stop it wrapping.


def uefi_variables(firmware: Firmware) -> str:
    """Return the name of the variables file. Secure Boot has its own, which holds its keys."""
    return f"{firmware}-variables.fd"


_NVRAM = (uefi_variables(Firmware.UEFI), uefi_variables(Firmware.SECURE_BOOT), *swtpm.STATE_FILES)


def drives_of(hardware: Hardware, directory: Path) -> list[Disk]:
    """Return a guest's disks in the order of their slots, and then its config drive."""
    drives, devices = sorted(hardware.disks, key=lambda disk: disk.slot), hardware.devices
    config = Disk(
        directory / CONFIG_DRIVE, "", CONFIG_SLOT, True, bus=devices.cdrom_bus, cdrom=True
    )
    return [*drives, config] if devices.config_drive else drives


class GuestDirectories:
    """The `GuestFiles` of a real host: one directory for each guest."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def directory(self, guest_id: str) -> Path:
        return self._root / guest_id

    def require_prepared(self, guest_id: str) -> Path:
        if not (self.directory(guest_id) / CONFIG_DRIVE).exists():
            raise DriverError(f"The files of guest {guest_id} are missing.")
        return self.directory(guest_id)

    def capacity(self) -> Capacity:
        ram_mib = psutil.virtual_memory().total // _MIB
        return Capacity(os.cpu_count() or 1, ram_mib, disk_space(self._root))

    def prepare(
        self,
        guest_id: str,
        drive: Mapping[str, bytes],
        disks: Mapping[str, LocalDisk],
        console: bytes = b"",
        nvram: Mapping[str, bytes] = {},
    ) -> None:
        directory = self.directory(guest_id)
        if (directory / CONFIG_DRIVE).exists():
            return
        for name, disk in disks.items():
            _create_disk(self.path(guest_id, name), disk)
        for name in nvram.keys() & _NVRAM:
            files.write(directory / name, nvram[name])
        files.write(directory / CONSOLE, console, durable=bool(console))
        # The config drive comes last, because it marks the guest as prepared.
        iso.write(directory / CONFIG_DRIVE, _DRIVE_LABEL, drive)

    def replace_drive(self, guest_id: str, drive: Mapping[str, bytes]) -> None:
        iso.write(self.require_prepared(guest_id) / CONFIG_DRIVE, _DRIVE_LABEL, drive)

    def nvram(self, guest_id: str) -> dict[str, bytes]:
        paths = {name: self.directory(guest_id) / name for name in _NVRAM}
        # A compromised swtpm could replace its state with a link to any file on this machine.
        return {k: v.read_bytes() for k, v in paths.items() if v.is_file() and not v.is_symlink()}

    def outline(self, guest_id: str) -> Outline:
        directory = self.require_prepared(guest_id)
        own = (directory / name for name in (CONFIG_DRIVE, VHOST))
        return Outline(
            {disk.stem: disk.stat().st_size for disk in directory.glob("*.raw")},
            self.nvram(guest_id) | {path.name: path.read_bytes() for path in own if path.exists()},
        )

    def prepare_copy(self, guest_id: str, outline: Outline, disks: Mapping[str, LocalDisk]) -> None:
        directory = self.directory(guest_id)
        if (directory / CONFIG_DRIVE).exists():
            return
        for name, size in outline.disk_bytes.items():
            if name in disks:
                _create_disk(self.path(guest_id, name), disks[name])
            else:
                with files.building(self.path(guest_id, name)) as partial:
                    os.truncate(partial, size)
        for name in (*_NVRAM, VHOST, CONFIG_DRIVE):
            if name in outline.small_files:
                files.write(directory / name, outline.small_files[name])

    def prepend_console(self, guest_id: str, earlier: bytes) -> None:
        if not (older := self.directory(guest_id) / OLDER_CONSOLE).exists():
            files.write(older, earlier)

    def complaint(self, guest_id: str) -> str:
        log = self.directory(guest_id) / QEMU_LOG
        return reason_in(log) if files.tail(log, 1) else ""

    def provide_uefi_variables(self, guest_id: str, firmware: Firmware) -> None:
        path = self.directory(guest_id) / uefi_variables(firmware)
        if firmware is not Firmware.BIOS and not path.exists():
            files.write(path, ovmf.find(firmware).variables.read_bytes())

    def path(self, guest_id: str, disk: str) -> Path:
        return self.directory(guest_id) / f"{disk}.raw"

    def export(self, disk: Path, target: Path) -> str:
        source = ("--force-share", "-f", "raw", disk)  # A guest that is paused keeps its lock.
        programs.run("qemu-img", "convert", "-O", "qcow2", *source, target, timeout=_EXPORT_SECONDS)
        return "qcow2"

    def has_saved_memory(self, guest_id: str) -> bool:
        return (self.directory(guest_id) / MEMORY).exists()

    def delete_saved_memory(self, guest_id: str) -> None:
        """Delete it durably. If it reappeared after a power cut, it would not match the disks."""
        had_memory = self.has_saved_memory(guest_id)
        files.remove(self.directory(guest_id) / MEMORY)
        if had_memory:
            files.sync(self.directory(guest_id))

    def console(self, guest_id: str) -> bytes:
        logs = (self.directory(guest_id) / name for name in (OLDER_CONSOLE, CONSOLE))
        output = b"".join(files.tail(log, CONSOLE_BYTES) for log in logs)
        return output.replace(_BIOS_RESET, b"")[-CONSOLE_BYTES:]

    def append_console(self, guest_id: str, output: bytes) -> None:
        if not output:
            return
        log = self.directory(guest_id) / CONSOLE
        if log.exists() and log.stat().st_size + len(output) > CONSOLE_BYTES:
            log.replace(log.with_name(OLDER_CONSOLE))
        with log.open("ab") as file:
            file.write(output)

    def remove(self, guest_id: str) -> None:
        files.remove_tree(self.directory(guest_id))

    def inventory(self) -> Iterator[Item]:
        return (Item(directory.name, FILES) for directory in files.children(self._root))


def _create_disk(path: Path, disk: LocalDisk) -> None:
    if isinstance(disk.content, DiskImage):
        disk_images.make_raw(path, disk.size_mib // 1024, disk.content)
        return
    with files.building(path) as partial:
        os.truncate(partial, disk.size_mib * _MIB)
        if disk.content == "ext4":  # cloud-init mounts the one that is labelled ephemeral0.
            label = "ephemeral0" if path.stem == "ephemeral" else path.stem
            programs.run("mke2fs", "-q", "-t", "ext4", "-L", label, partial, timeout=600)
        elif disk.content == "swap":
            programs.run("mkswap", partial, timeout=600)
