"""The hypervisor driver for libvirt. Each guest is the only domain of a libvirtd of its own."""

import importlib
import json
import socket
import time
from collections.abc import Container, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from skerry.compute.drivers.common import channels, guest_files, host_support
from skerry.compute.drivers.common.base import NO_SCREEN, QemuBase, copy_name, disk_name
from skerry.compute.drivers.common.guest_files import MEMORY
from skerry.compute.drivers.common.host_support import PROGRAM
from skerry.compute.drivers.devices import Features
from skerry.compute.drivers.libvirt import daemons, domain_xml, live_migration
from skerry.compute.drivers.libvirt.connection import (
    CALL_SECONDS,
    Connection,
    ConnectionLost,
    bindings,
    call_timeout,
)
from skerry.compute.drivers.libvirt.daemons import DISKS_DIR, GUEST_DIR, LibvirtDaemons
from skerry.compute.drivers.libvirt.taps import lent_tap
from skerry.compute.drivers.live_migration import Channel, Transfer
from skerry.compute.drivers.protocol import (
    ALIVE,
    BRIDGED_SLOTS,
    PROCESS,
    Activity,
    Disk,
    DiskActivity,
    Hardware,
    Nic,
    Power,
)
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.fields import Json
from skerry.core.inventory import Item
from skerry.core.waiting import LONGEST_SECONDS
from skerry.host import luks, programs
from skerry.host.machine import Machine
from skerry.host.requirements import ROOT, Extra
from skerry.host.unix_sockets import connect_unix_socket

_LONG_SECONDS = 3600  # To save or restore a guest's memory, or to flush a copy of its disk.
_MIRROR = "mirror"  # The name under which a snapshot's target file is mounted in the sandbox.
_COPY_FAILED = "libvirt could not copy the disk. The host's may be full."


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
        # libvirt forgets a copy that has failed, so this tells it from one that has not begun.
        self._copying: dict[tuple[str, int], Connection] = {}

    def features(self) -> Features:
        """libvirt 11 offers a TPM only where swtpm's tools are installed, though it runs none."""
        found = super().features()
        return found._replace(tpm=found.tpm and bool(programs.find("swtpm_setup")))

    def start(self, guest_id: str, hardware: Hardware) -> None:
        self.files.require_prepared(guest_id)
        with self._locks.hold(guest_id):
            if self.power(guest_id) in (Power.OFF, Power.SUSPENDED):
                is_resuming = self.files.has_saved_memory(guest_id)
                with self._new_daemon(guest_id, hardware, resuming=is_resuming) as connection:
                    self._launch(guest_id, connection, hardware)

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
                self._provide_disk(guest_id, connection, disk, disk_name(disk.slot))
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
        self._unmount_slot(guest_id, slot)
        return True

    def plug_nic(self, guest_id: str, nic: Nic, model: str) -> None:
        with self._connection_if(guest_id, ALIVE) as connection:
            if connection:
                found = _domain_info(connection.domain)
                is_plugged = nic.mac in found.nics
                with lent_tap(self._daemons.sandbox_pid(guest_id), nic, is_open=is_plugged):
                    if not is_plugged:
                        connection.domain.attachDevice(domain_xml.nic(nic, model, q35=found.is_q35))

    def unplug_nic(self, guest_id: str, mac: str, slot: int) -> bool:
        with self._connection_if(guest_id, ALIVE) as connection:
            if not (connection and (alias := _domain_info(connection.domain).nics.get(mac))):
                return True
            with suppress(bindings().libvirtError):  # It refuses while a request is pending.
                connection.domain.detachDeviceAlias(alias)
            return False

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
                for slot in range(BRIDGED_SLOTS.stop)
                if (alias := domain_xml.alias(slot)) in targets
            ]
            cpus, resident_kib = domain.vcpus()[0], domain.memoryStats()["rss"]
        seconds = int(time.time() - self._daemons.started_at(guest_id))
        return Activity(seconds, [cpu[2] for cpu in cpus], resident_kib // 1024, disks)

    def mirror_disk(self, guest_id: str, disk: Disk) -> bool:
        alias, name = domain_xml.alias(disk.slot), copy_name(disk)
        with self._connection_if(guest_id, ALIVE) as connection:
            if connection is None:
                raise DriverError("The guest's process has ended.")
            found = _domain_info(connection.domain)
            if found.sources[alias] == name or alias in found.mirrors:
                return found.mirrors.get(alias, True)
            if self._copying.pop((guest_id, disk.slot), None) is connection:
                raise DriverError(_COPY_FAILED)
            self._provide_disk(guest_id, connection, disk, name)
            _start_copy(connection.domain, disk.slot, domain_xml.copy(disk, name))
            self._copying[guest_id, disk.slot] = connection
            return False

    def pivot_disk(self, guest_id: str, disk: Disk) -> bool:
        libvirt, name = bindings(), copy_name(disk)
        with self._connection_if(guest_id, ALIVE, _LONG_SECONDS) as connection:
            if connection and name in self._daemons.mounted_disks(guest_id):
                domain, pivot = connection.domain, libvirt.VIR_DOMAIN_BLOCK_JOB_ABORT_PIVOT
                with suppress(libvirt.libvirtError):  # The copy has failed, or is in use already.
                    domain.blockJobAbort(_target(domain, disk.slot), pivot)
                if _domain_info(domain).sources[domain_xml.alias(disk.slot)] != name:
                    return False
            self.cancel_mirror(guest_id, disk.slot)
            return True

    def cancel_mirror(self, guest_id: str, slot: int) -> None:
        self._copying.pop((guest_id, slot), None)
        with self._connection_if(guest_id, ALIVE) as connection:
            if connection:
                _abort_copy(connection.domain, slot)
                in_use = _domain_info(connection.domain).sources.get(domain_xml.alias(slot))
                self._unmount_slot(guest_id, slot, keeping=in_use)

    def start_incoming(self, guest_id: str, hardware: Hardware, slots: Sequence[int]) -> None:
        """The source's libvirtd has this one start QEMU, and tells it which disks are copied."""
        directory = self.files.require_prepared(guest_id)
        with self._locks.hold(guest_id), self._new_daemon(guest_id, hardware, resuming=True):
            channels.prepare_incoming(directory)

    def open_channel(
        self, guest_id: str, channel: Channel
    ) -> AbstractContextManager[socket.socket]:
        if channel == "control":
            return connect_unix_socket(self._daemons.socket(guest_id), None)
        return super().open_channel(guest_id, channel)

    def finish_incoming(self, guest_id: str) -> bool:
        with self._connection_if(guest_id, ALIVE) as connection:
            if not (connection and live_migration.has_arrived(connection.domain)):
                return False
        channels.remove(self.files.directory(guest_id))
        self._daemons.give_disks_to_qemu(guest_id)  # A source of format 1 takes them back.
        return True

    def console(self, guest_id: str) -> bytes:
        """virtlogd writes the console to its files as it comes, and rotates them."""
        return self.files.console(guest_id)

    def inventory(self) -> Iterator[Item]:
        yield from self.files.inventory()
        yield from (
            Item(each, PROCESS) for each in {*self._daemons.running(), *self._guests_with_helpers()}
        )

    def close(self) -> None:
        while self._connections:
            self._disconnect(next(iter(self._connections)))

    @contextmanager
    def _new_daemon(
        self, guest_id: str, hardware: Hardware, *, resuming: bool
    ) -> Iterator[Connection]:
        """Yield a new libvirtd that has the guest's disks. It is ended again if the block fails."""
        directory = self.files.directory(guest_id)
        self._end_processes(guest_id)  # An interrupted call may have left some.
        try:
            self._prepare_devices(guest_id, hardware)
            self._daemons.start(guest_id, hardware, kvm=host_support.uses_kvm(self._accelerator))
            if (connection := self._connection(guest_id)) is None:
                raise DriverError(f"libvirtd did not start: {self._daemons.failure(guest_id)}")
            for drive in guest_files.drives_of(hardware, directory):
                self._provide_disk(guest_id, connection, drive, disk_name(drive.slot))
            if resuming:  # A guest that format 1 started looks for its config drive by this name.
                self._daemons.mount_disk(guest_id, "config", directory / guest_files.CONFIG_DRIVE)
            yield connection
        except BaseException:
            self._end_processes(guest_id)
            raise

    def _launch(self, guest_id: str, connection: Connection, hardware: Hardware) -> None:
        drives = guest_files.drives_of(hardware, self.files.directory(guest_id))
        xml = domain_xml.domain(hardware, drives, kvm=host_support.uses_kvm(self._accelerator))
        is_resuming, memory = self.files.has_saved_memory(guest_id), str(GUEST_DIR / MEMORY)
        with self._timeout(guest_id, _LONG_SECONDS if is_resuming else None):
            domain = connection.daemon.defineXML(xml)
            if is_resuming:
                saved = domain_xml.with_sources(
                    connection.daemon.saveImageGetXMLDesc(memory), hardware
                )
                connection.daemon.restoreFlags(memory, saved, bindings().VIR_DOMAIN_SAVE_PAUSED)
                self.files.delete_saved_memory(guest_id)
                domain.resume()
            else:
                domain.create()

    def _provide_disk(self, guest_id: str, connection: Connection, disk: Disk, name: str) -> None:
        """Give libvirt what it needs to open a disk: its file, and any passphrase."""
        if disk.key:
            self._daemons.require_secret_driver(guest_id)
            with self._timeout(guest_id):
                secret = connection.daemon.secretDefineXML(domain_xml.secret(disk.key.id))
                secret.setValue(disk.key.passphrase.encode())
        self._daemons.mount_disk(guest_id, name, disk.path)

    def _unmount_slot(self, guest_id: str, slot: int, keeping: str | None = None) -> None:
        """Take a disk's file out of the sandbox, and those of its copies."""
        for name in self._daemons.mounted_disks(guest_id):
            if name.partition("-")[0] == disk_name(slot) and name != keeping:
                self._daemons.unmount_disk(guest_id, name)

    def _end_processes(self, guest_id: str) -> None:
        with self._locks.hold(guest_id):
            with suppress(DriverError), self._domain(guest_id) as domain:
                domain.destroy()  # If that fails, it is not running or is killed below.
            self._disconnect(guest_id)
            self._daemons.stop(guest_id)
            self._stop_helpers(guest_id)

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

    def _migrate(self, guest_id: str, hardware: Hardware, transfer: Transfer) -> None:
        with self._domain(guest_id, LONGEST_SECONDS) as domain:
            live_migration.send(domain, self.files.directory(guest_id), hardware, transfer)

    def _cancel_migration(self, guest_id: str) -> None:
        with self._domain(guest_id, _LONG_SECONDS) as domain:
            live_migration.cancel(domain)

    def _has_left(self, guest_id: str) -> bool:
        with self._connection_if(guest_id, [Power.OFF]) as connection:
            domains = connection.daemon.listAllDomains() if connection else []
            return any(map(live_migration.has_left, domains))

    def _disk_size(self, guest_id: str, slot: int) -> int:
        with self._domain(guest_id) as domain:
            return int(domain.blockInfo(_target(domain, slot))[0])

    def _start_mirror(self, guest_id: str, slot: int, target: Path) -> None:
        self._daemons.mount_disk(guest_id, _MIRROR, target)
        with self._domain(guest_id) as domain:
            _start_copy(domain, slot, domain_xml.mirror(DISKS_DIR / _MIRROR))

    def _is_mirrored(self, guest_id: str, slot: int) -> bool:
        with self._domain(guest_id) as domain:
            if (is_ready := _domain_info(domain).mirrors.get(domain_xml.alias(slot))) is None:
                raise DriverError(_COPY_FAILED)
            return is_ready

    def _finish_mirror(self, guest_id: str, slot: int) -> None:
        self._is_mirrored(guest_id, slot)  # The abort would hide that the copy has since failed.
        with self._domain(guest_id, _LONG_SECONDS) as domain:
            domain.blockJobAbort(_target(domain, slot))

    def _drop_mirror(self, guest_id: str, slot: int) -> None:
        with self._domain(guest_id) as domain:
            _abort_copy(domain, slot)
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


def _start_copy(domain: Any, slot: int, xml: str) -> None:
    libvirt = bindings()
    flags = (
        libvirt.VIR_DOMAIN_BLOCK_COPY_REUSE_EXT
        | libvirt.VIR_DOMAIN_BLOCK_COPY_TRANSIENT_JOB
        | libvirt.VIR_DOMAIN_BLOCK_COPY_SYNCHRONOUS_WRITES  # Or the copy might never catch up.
    )
    domain.blockCopy(_target(domain, slot), xml, None, flags)


def _abort_copy(domain: Any, slot: int) -> None:
    if domain_xml.alias(slot) in _domain_info(domain).mirrors:
        domain.blockJobAbort(_target(domain, slot))
