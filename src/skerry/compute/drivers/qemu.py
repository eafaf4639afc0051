"""Guests as QEMU processes, each with a directory of its own."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

import psutil

from skerry.compute.drivers import qemu_command
from skerry.compute.drivers.protocol import FILES, PROCESS, Capacity, Disk, Guest, LocalDisk, Power
from skerry.compute.drivers.qemu_command import CONFIG_DRIVE, CONSOLE, MONITOR, PROGRAM, ROOT_DISK
from skerry.compute.drivers.qmp import Monitor
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.core.locks import KeyedLock
from skerry.host import disk_images, iso, programs
from skerry.host.machine import Machine, disk_space
from skerry.host.requirements import QEMU_IMG, ROOT, Program

_CONSOLE_TAIL_BYTES = 100 * 1024
_POWER = {"shutdown": Power.HALTED, "internal-error": Power.FAILED, "guest-panicked": Power.FAILED}


class Qemu:
    requirements = (ROOT, Program(PROGRAM, "qemu-system-x86"), QEMU_IMG)

    def __init__(self, machine: Machine, host: str, accelerator: str) -> None:
        self._directory = machine.state_dir / "guests" / host
        self._daemons = machine.daemons(f"guest@{host}")
        self._accelerator = accelerator
        self._monitors: dict[str, Monitor] = {}
        self._locks = KeyedLock()

    def capacity(self) -> Capacity:
        ram_mib = psutil.virtual_memory().total >> 20
        return Capacity(os.cpu_count() or 1, ram_mib, disk_space(self._directory))

    def prepare(self, server_id: str, drive: Mapping[str, bytes], root: LocalDisk | None) -> None:
        if self.is_prepared(server_id):
            return
        home = self._directory / server_id
        if root:
            disk_images.make_raw(home / ROOT_DISK, root.size_gib, root.image)
        iso.write(home / CONFIG_DRIVE, "config-2", drive)  # Last, as it marks the guest prepared.

    def is_prepared(self, server_id: str) -> bool:
        return (self._directory / server_id / CONFIG_DRIVE).exists()

    def start(self, guest: Guest) -> None:
        home = self._directory / guest.id
        if not self.is_prepared(guest.id):
            raise DriverError(f"The files of server {guest.id} are missing.")
        local = [Disk(Path(ROOT_DISK), "root")] if (home / ROOT_DISK).exists() else []
        kvm = (
            qemu_command.kvm_works() if self._accelerator == "auto" else self._accelerator == "kvm"
        )
        command = qemu_command.build(guest, [*local, *guest.disks], kvm=kvm)
        with self._locks.hold(guest.id):
            if not self._daemons.is_running(guest.id):
                log = home / "qemu.log"
                self._daemons.start(guest.id, command, log, ready=lambda: self._connect(guest.id))

    def power(self, server_id: str) -> Power:
        status = self._monitor(server_id).status
        return Power.OFF if status is None else _POWER.get(status, Power.RUNNING)

    def press_power_button(self, server_id: str) -> None:
        self._monitor(server_id).send("system_powerdown")

    def wait_while_running(self, server_id: str, seconds: float) -> None:
        monitor = self._monitor(server_id)
        if (status := monitor.status) and status not in _POWER:
            monitor.wait_while(status, seconds)

    def power_off(self, server_id: str) -> None:
        with self._locks.hold(server_id):
            self._daemons.stop(server_id)  # On SIGTERM, QEMU flushes what the guest has written.
            if monitor := self._monitors.pop(server_id, None):
                monitor.close()

    def destroy(self, server_id: str) -> None:
        self.power_off(server_id)
        files.remove_tree(self._directory / server_id)

    def console(self, server_id: str) -> bytes:
        return files.tail(self._directory / server_id / CONSOLE, _CONSOLE_TAIL_BYTES)

    def inventory(self) -> Iterator[Item]:
        yield from (Item(home.name, FILES) for home in files.children(self._directory))
        yield from (Item(server_id, PROCESS) for server_id in self._daemons.running())

    def close(self) -> None:
        while self._monitors:
            self._monitors.popitem()[1].close()

    def _monitor(self, server_id: str) -> Monitor:
        """Return the guest's monitor, which is connected unless the guest's process is gone."""
        with self._locks.hold(server_id):
            programs.wait_for(
                lambda: self._connect(server_id) or not self._daemons.is_running(server_id),
                "QEMU's monitor",
            )
            return self._monitors.get(server_id) or Monitor()

    def _connect(self, server_id: str) -> bool:
        if (known := self._monitors.get(server_id)) and known.status:
            return True
        monitor = Monitor()
        if connected := monitor.connect(self._directory / server_id / MONITOR):
            self._monitors[server_id] = monitor
        return connected
