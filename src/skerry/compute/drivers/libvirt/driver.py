"""The hypervisor driver for libvirt. Each guest is the only domain of a libvirtd of its own."""

import importlib
import json
import socket
import time
from collections.abc import Container, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from skerry.compute.drivers.common import guest_files, host_support
from skerry.compute.drivers.common.base import NO_SCREEN, QemuBase, disk_name
from skerry.compute.drivers.common.guest_files import MEMORY
from skerry.compute.drivers.common.host_support import PROGRAM
from skerry.compute.drivers.devices import Features
from skerry.compute.drivers.libvirt import daemons, domain_xml
from skerry.compute.drivers.libvirt.connection import (
    CALL_SECONDS,
    Connection,
    ConnectionLost,
    bindings,
    call_timeout,
)
from skerry.compute.drivers.libvirt.daemons import DISKS_DIR, GUEST_DIR, LibvirtDaemons
from skerry.compute.drivers.protocol import (
    ALIVE,
    CONFIG_SLOT,
    PROCESS,
    Activity,
    Disk,
    DiskActivity,
    Hardware,
    Power,
)
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.fields import Json
from skerry.core.inventory import Item
from skerry.host import luks, programs
from skerry.host.machine import Machine
from skerry.host.requirements import ROOT, Extra
from skerry.host.unix_sockets import connect_unix_socket

_LONG_SECONDS = 3600  # To save or restore a guest's memory, or to flush a copy of its disk.
_MIRROR = "mirror"  # The name under which a snapshot's target file is mounted in the sandbox.


class Libvirt(QemuBase):
    requirements = (
        ROOT,
        PROGRAM,
        Extra("libvirt"),
        *daemons.REQUIREMENTS,
        *guest_files.REQUIREMENTS,
    )

    def __init__(self, machine: Machine, host: str, accelerator: str) -> None:
        super().__init__(machine, host, accelerator)
        self._daemons = LibvirtDaemons(machine, host, self.files)
        self._connections: dict[str, Connection] = {}

    def features(self) -> Features:
        """libvirt 11 offers a TPM only where swtpm's tools are installed, though it runs none."""
        found = super().features()
        return found._replace(tpm=found.tpm and bool(programs.find("swtpm_setup")))

    def start(self, guest_id: str, hardware: Hardware) -> None:
        self.files.require_prepared(guest_id)
        kvm = host_support.uses_kvm(self._accelerator)
        with self._locks.hold(guest_id):
            if self.power(guest_id) not in (Power.OFF, Power.SUSPENDED):
                return
            self._end_processes(guest_id)  # An interrupted call may have left some.
            try:
                self._prepare_devices(guest_id, hardware.devices)
                self._daemons.start(guest_id, hardware, kvm=kvm)
                self._launch(guest_id, hardware, kvm=kvm)
            except BaseException:
                self._end_processes(guest_id)
                raise

    def power(self, guest_id: str) -> Power:
        if self.files.has_saved_memory(guest_id):
            return Power.SUSPENDED
        with self._locks.hold(guest_id):
            try:
                return self._ask_power(guest_id)
            except ConnectionLost:  # A connection may count as alive until its next call.
                return self._ask_power(guest_id)

    def press_power_button(self, guest_id: str) -> None:
        with self._connection_if(guest_id, [Power.RUNNING]) as connection:
            if connection:
                connection.domain.shutdownFlags(bindings().VIR_DOMAIN_SHUTDOWN_ACPI_POWER_BTN)

    def power_off(self, guest_id: str) -> None:
        with self._locks.hold(guest_id):
            self._end_processes(guest_id)
            self._remove_run_state(guest_id)

    def pause(self, guest_id: str) -> None:
        with self._connection_if(guest_id, [Power.RUNNING]) as connection:
            if connection:
                connection.domain.suspend()

    def unpause(self, guest_id: str) -> None:
        with self._connection_if(guest_id, [Power.PAUSED]) as connection:
            if connection:
                connection.domain.resume()

    def suspend(self, guest_id: str) -> None:
        memory = self.files.directory(guest_id) / MEMORY
        with self._connection_if(guest_id, ALIVE, _LONG_SECONDS) as connection:
            if connection:
                with files.building(memory) as partial:
                    connection.domain.save(str(GUEST_DIR / partial.name))
        if memory.exists():
            self._end_processes(guest_id)

    def plug(self, guest_id: str, disk: Disk) -> None:
        with self._connection_if(guest_id, ALIVE) as connection:
            if connection and not _has_disk(connection, disk.slot):
                self._provide_disk(guest_id, connection, disk)
                q35 = _domain_info(connection.domain).is_q35
                connection.domain.attachDevice(domain_xml.disk(disk, q35=q35))

    def unplug(self, guest_id: str, slot: int, seconds: float) -> bool:
        def is_gone() -> bool:
            with self._connection_if(guest_id, ALIVE) as connection:
                return not (connection and _has_disk(connection, slot))

        # libvirt refuses while an earlier request is pending.
        with suppress(DriverError), self._connection_if(guest_id, ALIVE) as connection:
            if connection:
                connection.domain.detachDeviceAlias(domain_xml.alias(slot))
        if (connection := self._connection(guest_id)) is None:
            return not self._daemons.is_running(guest_id)  # QEMU may still have the disk open.
        if not connection.wait_until(is_gone, seconds):
            return False
        self._daemons.unmount_disk(guest_id, disk_name(slot))
        return True

    def notice_growth(self, guest_id: str, disk: Disk) -> None:
        with self._connection_if(guest_id, ALIVE) as connection:
            if connection and _has_disk(connection, disk.slot):
                size = luks.disk_size(disk.path, disk.key)
                unit = bindings().VIR_DOMAIN_BLOCK_RESIZE_BYTES
                connection.domain.blockResize(_target(connection.domain, disk.slot), size, unit)

    def inject_nmi(self, guest_id: str) -> None:
        with self._domain(guest_id) as domain:
            domain.injectNMI()

    def activity(self, guest_id: str) -> Activity:
        with self._domain(guest_id) as domain:
            targets = _domain_info(domain).targets
            disks = [
                _disk_activity(slot, domain.blockStats(targets[alias]))
                for slot in range(CONFIG_SLOT + 1)
                if (alias := domain_xml.alias(slot)) in targets
            ]
            cpus, resident_kib = domain.vcpus()[0], domain.memoryStats()["rss"]
        seconds = int(time.time() - self._daemons.started_at(guest_id))
        return Activity(seconds, [cpu[2] for cpu in cpus], resident_kib // 1024, disks)

    def console(self, guest_id: str) -> bytes:
        """virtlogd writes the console to its files as it comes, and rotates them."""
        return self.files.console(guest_id)

    def inventory(self) -> Iterator[Item]:
        yield from self.files.inventory()
        yield from (
            Item(each, PROCESS) for each in {*self._daemons.running(), *self._tpms.running()}
        )

    def close(self) -> None:
        while self._connections:
            self._disconnect(next(iter(self._connections)))

    def _launch(self, guest_id: str, hardware: Hardware, *, kvm: bool) -> None:
        if (connection := self._connection(guest_id)) is None:
            raise DriverError(f"libvirtd did not start: {self._daemons.failure(guest_id)}")
        for drive in (drives := guest_files.drives_of(hardware, self.files.directory(guest_id))):
            self._provide_disk(guest_id, connection, drive)
        # A guest that format 1 suspended looks for its config drive under this name.
        if self.files.has_saved_memory(guest_id):
            self._daemons.mount_disk(
                guest_id, "config", self.files.directory(guest_id) / guest_files.CONFIG_DRIVE
            )

        with self._timeout(
            guest_id, _LONG_SECONDS if self.files.has_saved_memory(guest_id) else None
        ):
            domain = connection.daemon.defineXML(domain_xml.domain(hardware, drives, kvm=kvm))

            if self.files.has_saved_memory(guest_id):
                paused = bindings().VIR_DOMAIN_SAVE_PAUSED
                connection.daemon.restoreFlags(str(GUEST_DIR / MEMORY), None, paused)
                self.files.delete_saved_memory(guest_id)
                domain.resume()
            else:
                domain.create()

    def _provide_disk(self, guest_id: str, connection: Connection, disk: Disk) -> None:
        """Give libvirt what it needs to open a disk: its file, and any passphrase."""
        if disk.key:
            self._daemons.require_secret_driver(guest_id)
            with self._timeout(guest_id):
                secret = connection.daemon.secretDefineXML(domain_xml.secret(disk.key.id))
                secret.setValue(disk.key.passphrase.encode())
        self._daemons.mount_disk(guest_id, disk_name(disk.slot), disk.path)

    def _end_processes(self, guest_id: str) -> None:
        with self._locks.hold(guest_id):
            with suppress(DriverError), self._domain(guest_id) as domain:
                domain.destroy()  # If that fails, it is not running or is killed below.
            self._disconnect(guest_id)
            self._daemons.stop(guest_id)
            self._stop_tpm(guest_id)

    def _agent_command(self, guest_id: str, command: str, arguments: Json, seconds: int) -> None:
        request = json.dumps({"execute": command, "arguments": arguments})
        with self._domain(guest_id, seconds + CALL_SECONDS) as domain:
            importlib.import_module("libvirt_qemu").qemuAgentCommand(domain, request, seconds, 0)

    def _ask_power(self, guest_id: str) -> Power:
        if connection := self._connection(guest_id):
            with self._timeout(guest_id):
                return connection.power()
        return Power.FAILED if self._daemons.is_running(guest_id) else Power.OFF

    def _connect_screen(self, guest_id: str) -> socket.socket:
        with self._domain(guest_id) as domain:
            if not _domain_info(domain).has_screen:
                raise DriverError(NO_SCREEN)
            return socket.socket(fileno=domain.openGraphicsFD(0))

    def _connect_serial(self, guest_id: str) -> socket.socket:
        with self._domain(guest_id) as domain:
            if not _domain_info(domain).has_serial_socket:
                raise DriverError("The guest gets a serial console when it is stopped and started.")
        return connect_unix_socket(self.files.directory(guest_id) / domain_xml.SERIAL_SOCKET, None)

    def _disk_size(self, guest_id: str, slot: int) -> int:
        with self._domain(guest_id) as domain:
            return int(domain.blockInfo(_target(domain, slot))[0])

    def _start_mirror(self, guest_id: str, slot: int, target: Path) -> None:
        self._daemons.mount_disk(guest_id, _MIRROR, target)
        libvirt = bindings()
        flags = (
            libvirt.VIR_DOMAIN_BLOCK_COPY_REUSE_EXT
            | libvirt.VIR_DOMAIN_BLOCK_COPY_TRANSIENT_JOB
            | libvirt.VIR_DOMAIN_BLOCK_COPY_SYNCHRONOUS_WRITES  # Or the copy might never catch up.
        )
        with self._domain(guest_id) as domain:
            domain.blockCopy(
                _target(domain, slot), domain_xml.mirror(DISKS_DIR / _MIRROR), None, flags
            )

    def _is_mirrored(self, guest_id: str, slot: int) -> bool:
        with self._domain(guest_id) as domain:
            if (state := _domain_info(domain).mirror) is None:
                raise DriverError("libvirt could not copy the disk. The host's may be full.")
            return state == "yes"

    def _finish_mirror(self, guest_id: str, slot: int) -> None:
        self._is_mirrored(guest_id, slot)  # The abort would hide that the copy has since failed.
        with self._domain(guest_id, _LONG_SECONDS) as domain:
            domain.blockJobAbort(_target(domain, slot))

    def _drop_mirror(self, guest_id: str, slot: int) -> None:
        with self._domain(guest_id) as domain:
            if _domain_info(domain).mirror is not None:
                domain.blockJobAbort(_target(domain, slot))
        self._daemons.unmount_disk(guest_id, _MIRROR)

    @contextmanager
    def _domain(self, guest_id: str, seconds: float | None = None) -> Iterator[Any]:
        """Yield the guest's domain without its lock, for calls that may take long."""
        if (connection := self._connection(guest_id)) is None:
            raise DriverError("The guest's process has ended.")
        with self._timeout(guest_id, seconds):
            yield connection.domain

    @contextmanager
    def _connection_if(
        self, guest_id: str, powers: Container[Power], seconds: float | None = None
    ) -> Iterator[Connection | None]:
        """Hold the guest's lock, and yield its connection if it is in one of these power states."""
        with self._locks.hold(guest_id), self._timeout(guest_id, seconds):
            yield self._connection(guest_id) if self.power(guest_id) in powers else None

    def _connection(self, guest_id: str) -> Connection | None:
        """Return the guest's connection, connecting if need be, or None if it has no libvirtd."""

        def is_connected_or_gone() -> bool:
            with suppress(DriverError, OSError), self._timeout(guest_id):
                self._connections[guest_id] = Connection(guest_id, self._daemons.socket(guest_id))
            return guest_id in self._connections or not self._daemons.ensure_libvirtd(guest_id)

        with self._locks.hold(guest_id):
            if (known := self._connections.get(guest_id)) and not known.daemon.isAlive():
                self._disconnect(guest_id)
            if guest_id not in self._connections:
                programs.wait_for(is_connected_or_gone, "libvirtd")
            return self._connections.get(guest_id)

    def _disconnect(self, guest_id: str) -> None:
        if connection := self._connections.pop(guest_id, None):
            with self._timeout(guest_id):
                connection.close()

    def _timeout(self, guest_id: str, seconds: float | None = None) -> AbstractContextManager[None]:
        return call_timeout(seconds, lambda: self._daemons.kill_libvirtd(guest_id))


def _domain_info(domain: Any) -> domain_xml.DomainInfo:
    return domain_xml.read(domain.XMLDesc())


def _target(domain: Any, slot: int) -> str:
    return _domain_info(domain).targets[domain_xml.alias(slot)]


def _disk_activity(slot: int, stats: tuple[int, int, int, int, int]) -> DiskActivity:
    read_requests, read_bytes, write_requests, write_bytes, _ = stats  # It counts no errors.
    return DiskActivity(slot, read_bytes, read_requests, write_bytes, write_requests)


def _has_disk(connection: Connection, slot: int) -> bool:
    return domain_xml.alias(slot) in _domain_info(connection.domain).targets
