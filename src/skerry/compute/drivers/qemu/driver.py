"""The hypervisor driver for QEMU.

QEMU gives up root once it has started. So each file that it needs later is opened here, and its
descriptor is passed to QEMU.
"""

import socket
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from skerry.compute.drivers.common import channels, guest_agent, guest_files, host_support
from skerry.compute.drivers.common.base import NO_SCREEN, QemuBase, disk_name
from skerry.compute.drivers.common.guest_files import MEMORY, QEMU_LOG, VHOST
from skerry.compute.drivers.devices import Features
from skerry.compute.drivers.live_migration import Transfer
from skerry.compute.drivers.protocol import ALIVE, PROCESS, Activity, Disk, Hardware, Nic, Power
from skerry.compute.drivers.qemu import (
    command_line,
    live_migration,
    mirror,
    nics,
    pivot,
    serial_port,
)
from skerry.compute.drivers.qemu.activity import measure
from skerry.compute.drivers.qemu.command_line import AGENT, BRIDGE, MONITOR, secret_name
from skerry.compute.drivers.qemu.qmp import Monitor
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.fields import Json
from skerry.core.inventory import Item
from skerry.host import luks, programs
from skerry.host.machine import Machine
from skerry.host.requirements import ROOT

_POWER = {
    None: Power.OFF,
    "running": Power.RUNNING,
    "shutdown": Power.HALTED,
    "internal-error": Power.FAILED,
    "guest-panicked": Power.FAILED,
}


class Qemu(QemuBase):
    requirements = (ROOT, host_support.PROGRAM, *guest_files.REQUIREMENTS)

    def __init__(self, machine: Machine, host: str, accelerator: str) -> None:
        super().__init__(machine, host, accelerator)
        self._daemons = machine.daemons(f"guest@{host}")
        self._monitors: dict[str, Monitor] = {}

    def features(self) -> Features:
        """libvirt's driver lacks this one, since libvirt cannot hold a migration in its pause."""
        return super().features()._replace(migrates_shares=host_support.migrates_shares())

    def start(self, guest_id: str, hardware: Hardware) -> None:
        self.files.require_prepared(guest_id)
        with self._locks.hold(guest_id):
            if resuming := self.files.has_saved_memory(guest_id):
                self._end_process(guest_id)  # An interrupted call may have left one.
            if not self._daemons.is_running(guest_id):
                try:
                    self._launch(guest_id, hardware, resuming=resuming)
                except BaseException:
                    self._stop_helpers(guest_id)
                    raise
            if resuming:
                self._restore_memory(guest_id)

    def power(self, guest_id: str) -> Power:
        if self.files.has_saved_memory(guest_id):
            return Power.SUSPENDED
        return _power(self._monitor(guest_id))

    def press_power_button(self, guest_id: str) -> None:
        if _power(monitor := self._monitor(guest_id)) in ALIVE:
            monitor.execute("system_powerdown")

    def power_off(self, guest_id: str) -> None:
        with self._locks.hold(guest_id):
            self._end_process(guest_id)
            self._remove_run_state(guest_id)

    def pause(self, guest_id: str) -> None:
        if self.power(guest_id) is Power.RUNNING:
            self._monitor(guest_id).change_state("stop")

    def unpause(self, guest_id: str) -> None:
        if self.power(guest_id) is Power.PAUSED:
            self._monitor(guest_id).change_state("cont")

    def suspend(self, guest_id: str) -> None:
        if self.power(guest_id) in ALIVE:
            self._save_memory(guest_id)
        if self.files.has_saved_memory(guest_id):
            self._end_process(guest_id)

    def plug(self, guest_id: str, disk: Disk) -> None:
        monitor = self._monitor(guest_id)
        if _power(monitor) not in ALIVE or _has_device(monitor, disk_name(disk.slot)):
            return
        _close_disk(monitor, disk.slot)  # An interrupted call may have left it open.
        monitor.execute("object-add", command_line.throttle_group(disk))
        if disk.key:
            secret = {"qom-type": "secret", "id": secret_name(disk.slot)}
            monitor.execute("object-add", secret | {"data": disk.key.passphrase})
        mode = "rb" if disk.read_only else "r+b"
        with monitor.passing_file(disk.path, mode, direct=disk.direct) as filename:
            monitor.execute("blockdev-add", command_line.block_node(disk, filename))
        q35 = _has_device(monitor, BRIDGE)
        monitor.execute("device_add", command_line.disk_device(disk, q35=q35))

    def unplug(self, guest_id: str, slot: int, seconds: float) -> bool:
        monitor = self._monitor(guest_id)
        if not monitor.status:
            return True
        if _has_device(monitor, disk_name(slot)):
            monitor.removed.discard(name := disk_name(slot))
            with suppress(DriverError):  # It refuses while an earlier request is pending.
                monitor.execute("device_del", {"id": name})
            if not monitor.wait_until(lambda: name in monitor.removed, seconds):
                return False
        _close_disk(monitor, slot)
        return True

    def plug_nic(self, guest_id: str, nic: Nic, model: str) -> None:
        if _power(monitor := self._monitor(guest_id)) in ALIVE:
            vhost = (self.files.directory(guest_id) / VHOST).exists()
            nics.plug(monitor, nic, model, q35=_has_device(monitor, BRIDGE), vhost=vhost)

    def unplug_nic(self, guest_id: str, mac: str, slot: int) -> bool:
        monitor = self._monitor(guest_id)
        return not monitor.status or nics.unplug(monitor, mac, slot)

    def notice_growth(self, guest_id: str, disk: Disk) -> None:
        monitor = self._monitor(guest_id)
        if _power(monitor) in ALIVE and _has_device(monitor, disk_name(disk.slot)):
            size = luks.disk_size(disk.path, disk.key)  # A smaller size would truncate the file.
            monitor.execute("block_resize", {"node-name": disk_name(disk.slot), "size": size})

    def inject_nmi(self, guest_id: str) -> None:
        self._monitor(guest_id).execute("inject-nmi")

    def activity(self, guest_id: str) -> Activity:
        if not (processes := self._daemons.running().get(guest_id)):
            raise DriverError("The guest's process has ended.")
        return measure(self._monitor(guest_id), processes[0])

    def mirror_disk(self, guest_id: str, disk: Disk) -> bool:
        with self._locks.hold(guest_id):
            return pivot.copy(self._monitor(guest_id), disk)

    def pivot_disk(self, guest_id: str, disk: Disk) -> bool:
        with self._locks.hold(guest_id):
            return not (monitor := self._monitor(guest_id)).status or pivot.switch(monitor, disk)

    def cancel_mirror(self, guest_id: str, slot: int) -> None:
        with self._locks.hold(guest_id):
            if (monitor := self._monitor(guest_id)).status:
                pivot.cancel(monitor, slot)

    def start_incoming(self, guest_id: str, hardware: Hardware, slots: Sequence[int]) -> None:
        directory = self.files.require_prepared(guest_id)
        with self._locks.hold(guest_id):
            self._end_process(guest_id)
            channels.prepare_incoming(directory)
            try:
                self._launch(guest_id, hardware, resuming=True)
                live_migration.listen(self._monitor(guest_id), slots)
            except BaseException:
                self._end_process(guest_id)
                raise

    def finish_incoming(self, guest_id: str) -> bool:
        if has_arrived := live_migration.stop_listening(self._monitor(guest_id)):
            channels.remove(self.files.directory(guest_id))
        return has_arrived

    def console(self, guest_id: str) -> bytes:
        with self._locks.hold(guest_id):
            self._save_console(guest_id)
            return self.files.console(guest_id)

    def maintain(self, guest_id: str) -> None:
        super().maintain(guest_id)
        self._save_console(guest_id)

    def inventory(self) -> Iterator[Item]:
        yield from self.files.inventory()
        yield from (
            Item(each, PROCESS) for each in {*self._daemons.running(), *self._guests_with_helpers()}
        )

    def close(self) -> None:
        while self._monitors:
            self._monitors.popitem()[1].close()

    def _launch(self, guest_id: str, hardware: Hardware, *, resuming: bool) -> None:
        directory, kvm = self.files.directory(guest_id), host_support.uses_kvm(self._accelerator)
        vhost = kvm and host_support.vhost_net_works()
        if resuming:  # vhost-net lacks some features that the guest may have agreed on with QEMU.
            vhost = vhost and (directory / VHOST).exists()
        if self.files.has_saved_memory(guest_id):
            machine_type = _saved_machine_type(directory / MEMORY) or hardware.devices.machine_type
            hardware = hardware._replace(
                devices=hardware.devices._replace(machine_type=machine_type)
            )
        if vhost:
            (directory / VHOST).touch()
        else:
            files.remove(directory / VHOST)
        self._prepare_devices(guest_id, hardware)
        command = command_line.build(guest_id, hardware, kvm=kvm, vhost=vhost, resuming=resuming)
        with ExitStack() as stack:
            for disk in hardware.disks:
                if disk.key:
                    secret = stack.enter_context(luks.secret(secret_name(disk.slot), disk.key))
                    command += ["-object", secret]
            self._daemons.start(
                guest_id, command, directory / QEMU_LOG, lambda: self._connect(guest_id)
            )

    def _save_console(self, guest_id: str) -> None:
        with self._locks.hold(guest_id), suppress(DriverError):  # It may exit at any moment.
            if guest_id not in self._on_serial_console and self._connect(guest_id):
                self.files.append_console(guest_id, serial_port.read_ring(self._monitors[guest_id]))

    def _agent_command(self, guest_id: str, command: str, arguments: Json, seconds: int) -> None:
        guest_agent.execute(self.files.directory(guest_id) / AGENT, command, arguments, seconds)

    def _connect_screen(self, guest_id: str) -> socket.socket:
        monitor = self._monitor(guest_id)
        if not monitor.execute("query-vnc-servers"):
            raise DriverError(NO_SCREEN)
        near, far = socket.socketpair()
        with far, self._locks.hold(guest_id):  # All viewers use the same descriptor name.
            monitor.execute("getfd", {"fdname": "vnc"}, far)
            monitor.execute("add_client", {"protocol": "vnc", "fdname": "vnc"})
        return near

    def _connect_serial(self, guest_id: str) -> AbstractContextManager[socket.socket]:
        return serial_port.connected(
            self._monitor(guest_id), lambda output: self.files.append_console(guest_id, output)
        )

    def _migrate(self, guest_id: str, hardware: Hardware, transfer: Transfer) -> None:
        live_migration.send(self._monitor(guest_id), transfer)

    def _cancel_migration(self, guest_id: str) -> None:
        live_migration.cancel(self._monitor(guest_id))

    def _has_left(self, guest_id: str) -> bool:
        return live_migration.has_left(self._monitor(guest_id))

    def _disk_size(self, guest_id: str, slot: int) -> int:
        return int(self._monitor(guest_id).block_nodes()[disk_name(slot)]["image"]["virtual-size"])

    def _start_mirror(self, guest_id: str, slot: int, target: Path) -> None:
        mirror.start_snapshot(self._monitor(guest_id), disk_name(slot), target)

    def _is_mirrored(self, guest_id: str, slot: int) -> bool:
        return mirror.is_ready(self._monitor(guest_id), mirror.SNAPSHOT)

    def _finish_mirror(self, guest_id: str, slot: int) -> None:
        mirror.finish(self._monitor(guest_id), mirror.SNAPSHOT)

    def _drop_mirror(self, guest_id: str, slot: int) -> None:
        mirror.drop(self._monitor(guest_id), mirror.SNAPSHOT)

    def _save_memory(self, guest_id: str) -> None:
        monitor = self._monitor(guest_id)
        live_migration.cancel(monitor)
        live_migration.make_sendable(monitor)
        monitor.change_state("stop")
        live_migration.set_capabilities(monitor)
        monitor.execute("migrate-set-parameters", {"max-bandwidth": live_migration.UNLIMITED})
        with files.building(self.files.directory(guest_id) / MEMORY) as partial:
            with partial.open("wb") as file:
                monitor.execute("getfd", {"fdname": MEMORY}, file)
            monitor.execute("migrate", {"uri": f"fd:{MEMORY}"})
            if live_migration.await_end(monitor) != "completed":
                reason = live_migration.failure(monitor)
                raise DriverError(f"QEMU could not save the guest's memory: {reason}.")

    def _restore_memory(self, guest_id: str) -> None:
        monitor, directory = self._monitor(guest_id), self.files.directory(guest_id)
        try:
            with (directory / MEMORY).open("rb") as file:
                monitor.execute("getfd", {"fdname": MEMORY}, file)
            monitor.execute("migrate-incoming", {"uri": f"fd:{MEMORY}"})
            programs.wait_for(
                lambda: monitor.execute("query-status")["status"] != "inmigrate", "QEMU", 3600
            )
        except DriverError:
            self._end_process(guest_id)
            complaint = self.files.complaint(guest_id)
            raise DriverError(f"QEMU could not load the guest's memory: {complaint}") from None
        self.files.delete_saved_memory(guest_id)
        monitor.change_state("cont")

    def _end_process(self, guest_id: str) -> None:
        with self._locks.hold(guest_id):
            with suppress(OSError):  # A full disk must not keep a guest running.
                self._save_console(guest_id)
            self._daemons.stop(guest_id)  # On SIGTERM, QEMU flushes what the guest has written.
            self._stop_helpers(guest_id)
            if monitor := self._monitors.pop(guest_id, None):
                monitor.close()

    def _monitor(self, guest_id: str) -> Monitor:
        """Return the guest's monitor, which is connected unless the guest's process is gone."""
        with self._locks.hold(guest_id):
            programs.wait_for(
                lambda: self._connect(guest_id) or not self._daemons.is_running(guest_id),
                "QEMU's monitor",
            )
            return self._monitors.get(guest_id) or Monitor(guest_id)

    def _connect(self, guest_id: str) -> bool:
        if (known := self._monitors.get(guest_id)) and known.status:
            return True
        monitor = Monitor(guest_id)
        if connected := monitor.connect(self.files.directory(guest_id) / MONITOR):
            self._monitors[guest_id] = monitor
        return connected


def _power(monitor: Monitor) -> Power:
    return _POWER.get(monitor.status, Power.PAUSED)


def _has_device(monitor: Monitor, name: str) -> bool:
    devices = monitor.execute("qom-list", {"path": "/machine/peripheral"})
    return any(device["name"] == name for device in devices)


def _close_disk(monitor: Monitor, slot: int) -> None:
    pivot.cancel(monitor, slot)  # A mirror would keep the disk open.
    monitor.close_node(disk_name(slot))
    pivot.cancel(monitor, slot)  # The copy that was in use is free only now.
    for name in (disk_name(slot), secret_name(slot)):
        with suppress(DriverError):
            monitor.execute("object-del", {"id": name})


def _saved_machine_type(memory: Path) -> str | None:
    """Read the machine type from saved memory. Format 1 started its guests without a version."""
    with memory.open("rb") as file:
        if file.read(9) != b"QEVM\0\0\0\3\7":
            return None
        name = file.read(min(int.from_bytes(file.read(4)), 64)).decode(errors="replace")
    return name if name in host_support.features().machine_types else None
