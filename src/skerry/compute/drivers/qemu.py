"""Guests as QEMU processes, driven by QMP.

QEMU gives up root once it has started, so each file that it needs later is opened here and passed.
"""

import base64
from collections.abc import Iterator
from contextlib import suppress

from skerry.compute.drivers import homes, qemu_command
from skerry.compute.drivers.homes import CONSOLE_BYTES, MEMORY, Homes
from skerry.compute.drivers.power_button import PowerButton
from skerry.compute.drivers.protocol import ALIVE, PROCESS, Capacity, Disk, Hardware, Power
from skerry.compute.drivers.qemu_command import MONITOR, PROGRAM, disk_name
from skerry.compute.drivers.qmp import Monitor
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.core.locks import KeyedLock
from skerry.host import programs
from skerry.host.machine import Machine
from skerry.host.requirements import ROOT

_POWER = {
    None: Power.OFF,
    "running": Power.RUNNING,
    "shutdown": Power.HALTED,
    "internal-error": Power.FAILED,
    "guest-panicked": Power.FAILED,
}
_MIGRATION_ENDS = (None, "completed", "failed", "cancelled")


class Qemu(PowerButton):
    requirements = (ROOT, PROGRAM, *homes.REQUIREMENTS)

    def __init__(self, machine: Machine, host: str, accelerator: str) -> None:
        self.files = Homes(machine.state_dir / "guests" / host)
        self._daemons = machine.daemons(f"guest@{host}")
        self._accelerator = accelerator
        self._monitors: dict[str, Monitor] = {}
        self._locks = KeyedLock()

    def capacity(self) -> Capacity:
        return self.files.capacity()

    def start(self, guest_id: str, hardware: Hardware) -> None:
        log = self.files.prepared(guest_id) / "qemu.log"
        kvm = qemu_command.uses_kvm(self._accelerator)
        with self._locks.hold(guest_id):
            if waking := self.files.has_memory(guest_id):
                self._end_process(guest_id)  # One that an interrupted call left.
            if not self._daemons.is_running(guest_id):
                command = qemu_command.build(guest_id, hardware, kvm=kvm, waking=waking)
                self._daemons.start(guest_id, command, log, ready=lambda: self._connect(guest_id))
            if waking:
                self._wake(guest_id)

    def power(self, guest_id: str) -> Power:
        if self.files.has_memory(guest_id):
            return Power.SUSPENDED
        return _power(self._monitor(guest_id))

    def press_power_button(self, guest_id: str) -> None:
        if _power(monitor := self._monitor(guest_id)) in ALIVE:
            monitor.execute("system_powerdown")

    def wait_while_alive(self, guest_id: str, seconds: float) -> None:
        monitor = self._monitor(guest_id)
        monitor.wait_until(lambda: _power(monitor) not in ALIVE, seconds)

    def power_off(self, guest_id: str) -> None:
        with self._locks.hold(guest_id):
            self._end_process(guest_id)
            self.files.drop_memory(guest_id)

    def pause(self, guest_id: str) -> None:
        if self.power(guest_id) is Power.RUNNING:
            self._monitor(guest_id).change_state("stop")

    def unpause(self, guest_id: str) -> None:
        if self.power(guest_id) is Power.PAUSED:
            self._monitor(guest_id).change_state("cont")

    def suspend(self, guest_id: str) -> None:
        if self.power(guest_id) in ALIVE:
            self._save(guest_id)
        if self.files.has_memory(guest_id):
            self._end_process(guest_id)

    def plug(self, guest_id: str, disk: Disk) -> None:
        monitor = self._monitor(guest_id)
        if _power(monitor) not in ALIVE or _has_device(monitor, disk.slot):
            return
        _close_disk(monitor, disk.slot)  # What an interrupted call left.
        with disk.path.open("rb" if disk.read_only else "r+b") as file:
            fdset = {"fdset-id": monitor.execute("add-fd", file=file)["fdset-id"]}
        try:
            monitor.execute("object-add", qemu_command.throttle_group(disk))
            node = qemu_command.block_node(disk, f"/dev/fdset/{fdset['fdset-id']}")
            monitor.execute("blockdev-add", node)
            monitor.execute("device_add", qemu_command.disk_device(disk))
        finally:
            monitor.execute("remove-fd", fdset)

    def unplug(self, guest_id: str, slot: int, seconds: float) -> bool:
        monitor = self._monitor(guest_id)
        if not monitor.status:
            return True
        if _has_device(monitor, slot):
            monitor.removed.discard(name := disk_name(slot))
            with suppress(DriverError):  # It refuses while an earlier request is pending.
                monitor.execute("device_del", {"id": name})
            if not monitor.wait_until(lambda: name in monitor.removed, seconds):
                return False
        _close_disk(monitor, slot)
        return True

    def notice_growth(self, guest_id: str, disk: Disk) -> None:
        monitor = self._monitor(guest_id)
        if _power(monitor) in ALIVE and _has_device(monitor, disk.slot):
            size = disk.path.stat().st_size  # Any less, and QEMU would cut the file.
            monitor.execute("block_resize", {"node-name": disk_name(disk.slot), "size": size})

    def destroy(self, guest_id: str) -> None:
        self.power_off(guest_id)
        self.files.remove(guest_id)

    def console(self, guest_id: str) -> bytes:
        with self._locks.hold(guest_id):
            self.tend(guest_id)
            return self.files.console(guest_id)

    def tend(self, guest_id: str) -> None:
        request = {"device": "console", "size": CONSOLE_BYTES, "format": "base64"}
        with self._locks.hold(guest_id), suppress(DriverError):  # It may exit at any moment.
            if self._connect(guest_id) and (
                output := self._monitors[guest_id].execute("ringbuf-read", request)
            ):
                self.files.extend_console(guest_id, base64.b64decode(output))

    def inventory(self) -> Iterator[Item]:
        yield from self.files.inventory()
        yield from (Item(guest_id, PROCESS) for guest_id in self._daemons.running())

    def close(self) -> None:
        while self._monitors:
            self._monitors.popitem()[1].close()

    def _save(self, guest_id: str) -> None:
        monitor = self._monitor(guest_id)
        monitor.execute("migrate_cancel")
        if _await_migration(monitor) == "completed":  # QEMU saves again only after running again.
            monitor.execute("cont")
        monitor.change_state("stop")
        monitor.execute("migrate-set-parameters", {"max-bandwidth": 2**40})
        with files.building(self.files.of(guest_id) / MEMORY) as partial:
            with partial.open("wb") as file:
                monitor.execute("getfd", {"fdname": MEMORY}, file)
            monitor.execute("migrate", {"uri": f"fd:{MEMORY}"})
            if _await_migration(monitor) != "completed":
                reason = monitor.execute("query-migrate").get("error-desc", "it gave no reason")
                raise DriverError(f"QEMU could not save the guest's memory: {reason}.")

    def _wake(self, guest_id: str) -> None:
        monitor, home = self._monitor(guest_id), self.files.of(guest_id)
        try:
            with (home / MEMORY).open("rb") as file:
                monitor.execute("getfd", {"fdname": MEMORY}, file)
            monitor.execute("migrate-incoming", {"uri": f"fd:{MEMORY}"})
            programs.wait_for(
                lambda: monitor.execute("query-status")["status"] != "inmigrate", "QEMU", 3600
            )
        except DriverError:
            self._end_process(guest_id)
            complaint = programs.gist((home / "qemu.log").read_text(errors="replace"))
            raise DriverError(f"QEMU could not load the guest's memory: {complaint}") from None
        self.files.drop_memory(guest_id)
        monitor.change_state("cont")

    def _end_process(self, guest_id: str) -> None:
        with self._locks.hold(guest_id):
            with suppress(OSError):  # A full disk must not keep a guest running.
                self.tend(guest_id)
            self._daemons.stop(guest_id)  # On SIGTERM, QEMU flushes what the guest has written.
            if monitor := self._monitors.pop(guest_id, None):
                monitor.close()

    def _monitor(self, guest_id: str) -> Monitor:
        """Return the guest's monitor, which is connected unless the guest's process is gone."""
        with self._locks.hold(guest_id):
            programs.wait_for(
                lambda: self._connect(guest_id) or not self._daemons.is_running(guest_id),
                "QEMU's monitor",
            )
            return self._monitors.get(guest_id) or Monitor()

    def _connect(self, guest_id: str) -> bool:
        if (known := self._monitors.get(guest_id)) and known.status:
            return True
        monitor = Monitor()
        if connected := monitor.connect(self.files.of(guest_id) / MONITOR):
            self._monitors[guest_id] = monitor
        return connected


def _power(monitor: Monitor) -> Power:
    return _POWER.get(monitor.status, Power.PAUSED)


def _has_device(monitor: Monitor, slot: int) -> bool:
    devices = monitor.execute("qom-list", {"path": "/machine/peripheral"})
    return any(device["name"] == disk_name(slot) for device in devices)


def _close_disk(monitor: Monitor, slot: int) -> None:
    name = disk_name(slot)

    def is_closed() -> bool:
        with suppress(DriverError):  # It is missing, or its device has yet to let go of it.
            monitor.execute("blockdev-del", {"node-name": name})
        nodes = monitor.execute("query-named-block-nodes", {"flat": True})
        return all(node["node-name"] != name for node in nodes)

    programs.wait_for(is_closed, "QEMU to close a disk")
    with suppress(DriverError):
        monitor.execute("object-del", {"id": name})


def _await_migration(monitor: Monitor) -> str | None:
    def status() -> str | None:
        return monitor.execute("query-migrate").get("status")  # type: ignore[no-any-return]

    programs.wait_for(lambda: status() in _MIGRATION_ENDS, "QEMU to save the guest's memory", 3600)
    return status()
