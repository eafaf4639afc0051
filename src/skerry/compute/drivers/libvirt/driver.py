from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress

from skerry.compute.drivers import homes, qemu_command
from skerry.compute.drivers.homes import CONFIG_DRIVE, MEMORY, Homes
from skerry.compute.drivers.libvirt import daemons, domain_xml
from skerry.compute.drivers.libvirt.connection import Connection, bindings, explained
from skerry.compute.drivers.libvirt.daemons import HOME, LibvirtDaemons
from skerry.compute.drivers.power_button import PowerButton
from skerry.compute.drivers.protocol import ALIVE, PROCESS, Capacity, Disk, Hardware, Power
from skerry.compute.drivers.qemu_command import PROGRAM, disk_name
from skerry.core import files
from skerry.core.errors import DriverError
from skerry.core.inventory import Item
from skerry.core.locks import KeyedLock
from skerry.host import programs
from skerry.host.machine import Machine
from skerry.host.requirements import ROOT, Extra


class Libvirt(PowerButton):
    requirements = (ROOT, PROGRAM, Extra("libvirt"), *daemons.REQUIREMENTS, *homes.REQUIREMENTS)

    def __init__(self, machine: Machine, host: str, accelerator: str) -> None:
        self.files = Homes(machine.state_dir / "guests" / host)
        self._daemons = LibvirtDaemons(machine, host, self.files)
        self._accelerator = accelerator
        self._connections: dict[str, Connection] = {}
        self._locks = KeyedLock()

    def capacity(self) -> Capacity:
        return self.files.capacity()

    def start(self, guest_id: str, hardware: Hardware) -> None:
        self.files.prepared(guest_id)
        kvm = qemu_command.uses_kvm(self._accelerator)
        with self._locks.hold(guest_id):
            if self.power(guest_id) not in (Power.OFF, Power.SUSPENDED):
                return
            self._end_processes(guest_id)  # Those that an interrupted call left.
            try:
                self._daemons.start(guest_id, hardware, kvm=kvm)
                self._launch(guest_id, hardware, kvm=kvm)
            except BaseException:
                self._end_processes(guest_id)
                raise

    def power(self, guest_id: str) -> Power:
        if self.files.has_memory(guest_id):
            return Power.SUSPENDED
        with self._locks.hold(guest_id):
            if connection := self._connection(guest_id):
                return connection.power()
            return Power.FAILED if self._daemons.is_running(guest_id) else Power.OFF

    def press_power_button(self, guest_id: str) -> None:
        with self._if(guest_id, [Power.RUNNING]) as connection:
            if connection:
                connection.domain.shutdownFlags(bindings().VIR_DOMAIN_SHUTDOWN_ACPI_POWER_BTN)

    def wait_while_alive(self, guest_id: str, seconds: float) -> None:
        if connection := self._connection(guest_id):
            connection.wait_until(lambda: self.power(guest_id) not in ALIVE, seconds)

    def power_off(self, guest_id: str) -> None:
        with self._locks.hold(guest_id):
            self._end_processes(guest_id)
            self.files.drop_memory(guest_id)

    def pause(self, guest_id: str) -> None:
        with self._if(guest_id, [Power.RUNNING]) as connection:
            if connection:
                connection.domain.suspend()

    def unpause(self, guest_id: str) -> None:
        with self._if(guest_id, [Power.PAUSED]) as connection:
            if connection:
                connection.domain.resume()

    def suspend(self, guest_id: str) -> None:
        memory = self.files.of(guest_id) / MEMORY
        with self._if(guest_id, ALIVE) as connection:
            if connection:
                with files.building(memory) as partial:
                    connection.domain.save(str(HOME / partial.name))
        if memory.exists():
            self._end_processes(guest_id)

    def plug(self, guest_id: str, disk: Disk) -> None:
        with self._if(guest_id, ALIVE) as connection:
            if connection and not _has_disk(connection, disk.slot):
                self._daemons.show(guest_id, disk_name(disk.slot), disk.path)
                connection.domain.attachDevice(domain_xml.disk(disk))

    def unplug(self, guest_id: str, slot: int, seconds: float) -> bool:
        def is_gone() -> bool:
            with self._if(guest_id, ALIVE) as connection:
                return not (connection and _has_disk(connection, slot))

        with suppress(DriverError), self._if(guest_id, ALIVE) as connection:  # It may be pending.
            if connection:
                connection.domain.detachDeviceAlias(domain_xml.alias(slot))
        if (connection := self._connection(guest_id)) is None:
            return not self._daemons.is_running(guest_id)  # QEMU may still have the disk open.
        if not connection.wait_until(is_gone, seconds):
            return False
        self._daemons.hide(guest_id, disk_name(slot))
        return True

    def notice_growth(self, guest_id: str, disk: Disk) -> None:
        with self._if(guest_id, ALIVE) as connection:
            if connection and _has_disk(connection, disk.slot):
                size, unit = disk.path.stat().st_size, bindings().VIR_DOMAIN_BLOCK_RESIZE_BYTES
                connection.domain.blockResize(domain_xml.target(disk.slot), size, unit)

    def destroy(self, guest_id: str) -> None:
        self.power_off(guest_id)
        self.files.remove(guest_id)

    def console(self, guest_id: str) -> bytes:
        return self.files.console(guest_id)

    def tend(self, guest_id: str) -> None:
        """virtlogd writes the console to its files as it comes, and rotates them."""

    def inventory(self) -> Iterator[Item]:
        yield from self.files.inventory()
        yield from (Item(guest_id, PROCESS) for guest_id in self._daemons.running())

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _launch(self, guest_id: str, hardware: Hardware, *, kvm: bool) -> None:
        if (connection := self._connection(guest_id)) is None:
            raise DriverError("libvirtd ended as soon as it had started.")
        self._daemons.show(guest_id, domain_xml.CONFIG, self.files.of(guest_id) / CONFIG_DRIVE)
        for disk in hardware.disks:
            self._daemons.show(guest_id, disk_name(disk.slot), disk.path)

        with explained():
            domain = connection.daemon.defineXML(domain_xml.domain(hardware, kvm=kvm))

            if self.files.has_memory(guest_id):
                paused = bindings().VIR_DOMAIN_SAVE_PAUSED
                connection.daemon.restoreFlags(str(HOME / MEMORY), None, paused)
                self.files.drop_memory(guest_id)
                domain.resume()
            else:
                domain.create()

    def _end_processes(self, guest_id: str) -> None:
        with self._locks.hold(guest_id):
            with suppress(DriverError), explained():  # It is not running, or is killed below.
                if connection := self._connection(guest_id):
                    connection.domain.destroy()
            if connection := self._connections.pop(guest_id, None):
                connection.close()
            self._daemons.stop(guest_id)

    @contextmanager
    def _if(self, guest_id: str, powers: Container[Power]) -> Iterator[Connection | None]:
        """Yield the guest's connection if its power is one of these."""
        with self._locks.hold(guest_id), explained():
            yield self._connection(guest_id) if self.power(guest_id) in powers else None

    def _connection(self, guest_id: str) -> Connection | None:
        """Return None only if the guest has no libvirtd."""

        def is_settled() -> bool:
            with suppress(DriverError, OSError):
                self._connections[guest_id] = Connection(self._daemons.socket(guest_id))
            return guest_id in self._connections or not self._daemons.is_serving(guest_id)

        with self._locks.hold(guest_id):
            if (known := self._connections.get(guest_id)) and not known.daemon.isAlive():
                self._connections.pop(guest_id).close()
            if guest_id not in self._connections:
                programs.wait_for(is_settled, "libvirtd")
            return self._connections.get(guest_id)


def _has_disk(connection: Connection, slot: int) -> bool:
    return f"'{domain_xml.alias(slot)}'" in connection.domain.XMLDesc()
