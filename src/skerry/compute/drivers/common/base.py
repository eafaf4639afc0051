"""The base class of the QEMU and libvirt drivers: live snapshots, consoles, TPM and guest agent."""

import base64
import hashlib
import logging
import socket
import threading
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from skerry.compute.drivers.common import channels, host_support, swtpm, virtiofsd
from skerry.compute.drivers.common.guest_files import GuestDirectories
from skerry.compute.drivers.common.power_button import PowerButton
from skerry.compute.drivers.devices import Features
from skerry.compute.drivers.live_migration import CANNOT_MIGRATE_SHARES, Channel, Transfer
from skerry.compute.drivers.protocol import (
    ALIVE,
    Capacity,
    ConsoleKind,
    Disk,
    Freeze,
    Hardware,
    HostInfo,
    Nic,
)
from skerry.core import files, pauses
from skerry.core.errors import DriverError
from skerry.core.fields import Json
from skerry.core.locks import KeyedLock
from skerry.host import namespaces, programs
from skerry.host.machine import Machine

log = logging.getLogger(__name__)

NO_SCREEN = "The server has no video device. A rebuild gives it one."


PRODUCT = "OpenStack Nova"  # cloud-init looks for this in the firmware's tables.

# Marker files in a guest's directory. If Skerry dies during a live snapshot, they tell the next run
# to end the mirror and to thaw the guest.
_MIRRORING, _FROZEN = "mirroring", "frozen"
_LEAVING = "leaving"  # Likewise, to end a live migration.
_COPY_SECONDS = 6 * 3600
_PING_SECONDS, _AGENT_SECONDS = 5, 60


def enter_network_namespace(nics: Sequence[Nic]) -> list[str]:
    """Return a command prefix. A guest with no card gets a namespace with nothing in it."""
    return namespaces.enter(nics[0].namespace) if nics else ["unshare", "--net"]


def disk_name(slot: int) -> str:
    """Return the id of a disk's device, of its block node and of its throttle group."""
    return f"disk{slot}"


def copy_name(disk: Disk) -> str:
    """Return the name under which a guest opens a file that is to replace one of its disks."""
    return f"{disk_name(disk.slot)}-{hashlib.sha256(bytes(disk.path)).hexdigest()[:8]}"


class QemuBase(PowerButton):
    def __init__(self, machine: Machine, host: str, accelerator: str) -> None:
        self.files = GuestDirectories(directory := machine.state_dir / "guests" / host)
        self._measure_disk = partial(machine.space, directory)
        self._accelerator = accelerator
        self._tpms = machine.daemons(f"swtpm@{host}")
        self._file_servers = machine.daemons(f"virtiofsd@{host}")
        self._locks = KeyedLock()
        self._exporting: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._on_serial_console: set[str] = set()

    def capacity(self) -> Capacity:
        return self.files.capacity()._replace(disk=self._measure_disk())

    def features(self) -> Features:
        return host_support.features()._replace(cpu=host_support.cpu(self._accelerator))

    def describe_host(self) -> HostInfo:
        return host_support.describe_host()

    def destroy(self, guest_id: str) -> None:
        self.power_off(guest_id)
        self.files.remove(guest_id)
        self._exporting.pop(guest_id, None)

    def export_live(self, guest_id: str, slot: int, target: Path, freeze: Freeze) -> str:
        """Mirror the disk until the copy has caught up, and end the mirror at a quiet moment."""
        with self._exporting[guest_id], ExitStack() as stack:
            self._undo_export(guest_id)
            try:
                self._mirror(guest_id, slot, target)
                if freeze is not Freeze.NEVER:
                    stack.enter_context(pauses.counted())
                    self._freeze(guest_id, required=freeze is Freeze.REQUIRED)
                self._finish_mirror(guest_id, slot)
            finally:
                self._undo_export(guest_id)
        return "qcow2"

    def provide_shares(self, guest_id: str, directories: Sequence[Path]) -> None:
        virtiofsd.provide(self._file_servers, guest_id, directories)

    def open_channel(
        self, guest_id: str, channel: Channel
    ) -> AbstractContextManager[socket.socket]:
        return channels.connect(self.files.directory(guest_id), channel)

    def migrate(self, guest_id: str, hardware: Hardware, transfer: Transfer) -> None:
        if hardware.shares and not self.features().migrates_shares:
            raise DriverError(CANNOT_MIGRATE_SHARES)
        with self._exporting[guest_id]:
            self._undo_export(guest_id)
            if self.power(guest_id) not in ALIVE:
                raise DriverError("The guest is not running.")
            files.write((directory := self.files.directory(guest_id)) / _LEAVING, b"")
            with (
                channels.forwarding(directory, transfer),
                virtiofsd.explaining_migration(directory, len(hardware.shares)),
            ):
                try:
                    self._migrate(guest_id, hardware, transfer)
                finally:
                    self._undo_export(guest_id)

    def finish_outgoing(self, guest_id: str) -> bool:
        with self._exporting[guest_id]:
            self._end_migration(guest_id)
            return self._has_left(guest_id)

    def set_password(self, guest_id: str, user: str, password: str) -> None:
        encoded = base64.b64encode(password.encode()).decode()
        account = {"username": user, "password": encoded, "crypted": False}
        self._agent_command(guest_id, "guest-ping", {}, _PING_SECONDS)
        self._agent_command(guest_id, "guest-set-user-password", account, _AGENT_SECONDS)

    @contextmanager
    def open_console(self, guest_id: str, kind: ConsoleKind) -> Iterator[socket.socket]:
        if self.power(guest_id) not in ALIVE:
            raise DriverError("The guest is not running.")
        if kind == "vnc":
            with self._connect_screen(guest_id) as screen:
                yield screen
            return
        with self._locks.hold(guest_id):
            if guest_id in self._on_serial_console:
                raise DriverError("The serial console is in use. It takes one client at a time.")
            self._on_serial_console.add(guest_id)
        try:
            with self._connect_serial(guest_id) as serial:
                yield serial
        finally:
            self._on_serial_console.discard(guest_id)

    def maintain(self, guest_id: str) -> None:
        """Undo a live snapshot or a live migration that a crash of Skerry interrupted."""
        directory = self.files.directory(guest_id)
        if any((directory / name).exists() for name in (_MIRRORING, _FROZEN, _LEAVING)):
            # On a thread, because the guest's agent decides how long it takes.
            threading.Thread(
                target=self._undo_abandoned_export, args=[guest_id], daemon=True
            ).start()

    def _prepare_devices(self, guest_id: str, hardware: Hardware) -> None:
        devices, directory = hardware.devices, self.files.directory(guest_id)
        self.files.provide_uefi_variables(guest_id, devices.firmware)
        if devices.tpm:
            swtpm.start(self._tpms, guest_id, directory, devices.tpm)
        virtiofsd.start(self._file_servers, guest_id, directory, hardware.shares)

    def _guests_with_helpers(self) -> set[str]:
        return {*self._tpms.running(), *virtiofsd.guests(self._file_servers)}

    def _stop_helpers(self, guest_id: str) -> None:
        virtiofsd.stop(self._file_servers, guest_id, self.files.directory(guest_id))
        # Searching for the process takes milliseconds, so skip a guest that never had a TPM.
        if (self.files.directory(guest_id) / swtpm.SOCKET.parent).exists():
            self._tpms.stop(guest_id)

    def _remove_run_state(self, guest_id: str) -> None:
        """Remove the saved memory and the marker files, once the guest's power has been cut."""
        self.files.delete_saved_memory(guest_id)
        channels.remove(self.files.directory(guest_id))
        for name in (_MIRRORING, _FROZEN, _LEAVING):
            files.remove(self.files.directory(guest_id) / name)

    def _mirror(self, guest_id: str, slot: int, target: Path) -> None:
        files.write(self.files.directory(guest_id) / _MIRRORING, str(slot).encode())
        size = str(self._disk_size(guest_id, slot))
        programs.run("qemu-img", "create", "-f", "qcow2", target, size, timeout=600)
        self._start_mirror(guest_id, slot, target)
        programs.wait_for(lambda: self._is_mirrored(guest_id, slot), "the copy", _COPY_SECONDS)
        files.sync(target)  # Now, so that a frozen guest does not wait for it.

    def _freeze(self, guest_id: str, *, required: bool) -> None:
        try:
            self._agent_command(guest_id, "guest-ping", {}, _PING_SECONDS)
            files.write(self.files.directory(guest_id) / _FROZEN, b"")
            self._agent_command(guest_id, "guest-fsfreeze-freeze", {}, _AGENT_SECONDS)
        except DriverError as error:
            if required:
                raise DriverError(f"The image has os_require_quiesce. {error}") from None
            log.warning("The file systems of guest %s are not frozen: %s", guest_id, error)

    def _undo_abandoned_export(self, guest_id: str) -> None:
        if (lock := self._exporting[guest_id]).acquire(blocking=False):
            try:
                self._undo_export(guest_id)
            finally:
                lock.release()

    def _undo_export(self, guest_id: str) -> None:
        """Thaw the guest, and end its mirror and its migration. `maintain` retries what fails."""
        directory = self.files.directory(guest_id)
        with suppress(DriverError):
            self._end_migration(guest_id)
        with suppress(DriverError):
            if (directory / _FROZEN).exists():
                self._agent_command(guest_id, "guest-fsfreeze-thaw", {}, _PING_SECONDS)
                files.remove(directory / _FROZEN)
        with suppress(DriverError, FileNotFoundError):
            self._drop_mirror(guest_id, int((directory / _MIRRORING).read_text()))
            files.remove(directory / _MIRRORING)

    def _end_migration(self, guest_id: str) -> None:
        if ((directory := self.files.directory(guest_id)) / _LEAVING).exists():
            if self.power(guest_id) in ALIVE:
                self._cancel_migration(guest_id)
            channels.remove(directory)
            files.remove(directory / _LEAVING)

    @abstractmethod
    def power_off(self, guest_id: str) -> None: ...

    @abstractmethod
    def _agent_command(
        self, guest_id: str, command: str, arguments: Json, seconds: int
    ) -> None: ...

    @abstractmethod
    def _connect_screen(self, guest_id: str) -> socket.socket: ...

    @abstractmethod
    def _connect_serial(self, guest_id: str) -> AbstractContextManager[socket.socket]: ...

    @abstractmethod
    def _migrate(self, guest_id: str, hardware: Hardware, transfer: Transfer) -> None:
        """Send the guest through the sockets that `channels.forwarding` has made."""

    @abstractmethod
    def _cancel_migration(self, guest_id: str) -> None:
        """End a migration and its copies of disks, in whatever state they are."""

    @abstractmethod
    def _has_left(self, guest_id: str) -> bool: ...

    @abstractmethod
    def _disk_size(self, guest_id: str, slot: int) -> int: ...

    @abstractmethod
    def _start_mirror(self, guest_id: str, slot: int, target: Path) -> None:
        """Start copying a disk into an empty qcow2 file. Every later write goes to both."""

    @abstractmethod
    def _is_mirrored(self, guest_id: str, slot: int) -> bool:
        """Return whether the copy has caught up, or raise if it has failed."""

    @abstractmethod
    def _finish_mirror(self, guest_id: str, slot: int) -> None:
        """Leave the copy as the disk is now, or raise if it is not whole."""

    @abstractmethod
    def _drop_mirror(self, guest_id: str, slot: int) -> None:
        """Close the copy, in whatever state it is. There may be none."""
