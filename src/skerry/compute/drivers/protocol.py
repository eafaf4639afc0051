"""The interface of a hypervisor driver, and its values. Every call is safe to repeat."""

import socket
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from skerry.compute.drivers.devices import Bus, Devices, Features
from skerry.compute.drivers.live_migration import Channel, Outline, Transfer
from skerry.core.backend import when_gone
from skerry.core.inventory import Item
from skerry.host.disk_images import DiskImage
from skerry.host.luks import Key
from skerry.host.machine import DiskSpace
from skerry.host.requirements import Requirement

FILES, PROCESS = "guest files", "guest process"  # The kinds of item in the inventory.
NIC_SLOTS, DISK_SLOTS = 10, 19  # Together they fill the guest's one PCI bus.
CDROM_SLOT, CONFIG_SLOT = DISK_SLOTS, DISK_SLOTS + 1  # A CD drive takes no room on that bus.
BRIDGED_SLOTS = range(CONFIG_SLOT + 1, CONFIG_SLOT + 11)  # With `Devices.disk_bridge`.
MAX_SHARES = 10

ConsoleKind = Literal["vnc", "serial"]


class Power(StrEnum):
    OFF = "off"  # There is no guest: it was never started, or its power was cut.
    RUNNING = "running"
    PAUSED = "paused"
    SUSPENDED = "suspended"  # Its memory is saved in a file, and it has no process.
    HALTED = "halted"  # It shut itself down, and stays so until `power_off`.
    FAILED = "failed"  # It crashed, and the hypervisor cannot continue it.


ALIVE = (Power.RUNNING, Power.PAUSED)


class Freeze(StrEnum):
    """Whether a guest's agent is to flush and freeze its file systems for a snapshot."""

    NEVER = "never"
    IF_POSSIBLE = "if possible"
    REQUIRED = "required"


class LocalDisk(NamedTuple):
    size_mib: int  # From an image it is whole GiB, or 0 to keep the image's size.
    content: DiskImage | Literal["blank", "ext4", "swap"]


class Disk(NamedTuple):
    path: Path  # Of a raw disk, or with a `key` of a LUKS one.
    serial: str
    slot: int  # The disk's fixed position. The guest finds its disks in this order.
    read_only: bool = False
    shared: bool = False  # Other guests write to it too.
    limits: Mapping[str, int] = {}  # By the names that QEMU gives them: "iops-read".
    bus: Bus = Bus.VIRTIO
    cdrom: bool = False
    boot_index: int | None = None  # The lowest is tried first.
    direct: bool = False  # It is opened with O_DIRECT, since other machines write to it.
    key: Key | None = None
    bridged: bool = False  # Its guest has `Devices.disk_bridge`.

    @property
    def guest_serial(self) -> str:
        """The serial number that the guest sees. Only SCSI has room for a whole id."""
        return self.serial if self.bus is Bus.SCSI else self.serial[:20]


class Nic(NamedTuple):
    mac: str
    namespace: str
    tap: str
    slot: int = 0  # The card's fixed position, below `NIC_SLOTS`.


class SharedDirectory(NamedTuple):
    """A directory of the host that a guest mounts through virtiofs."""

    tag: str
    path: Path | None  # A guest that waits for a migration gets it later, from `provide_shares`.


class Hardware(NamedTuple):
    uuid: str  # What the guest's firmware reports.
    vcpus: int
    ram_mib: int
    disks: Sequence[Disk]
    nics: Sequence[Nic]
    devices: Devices = Devices()
    shares: Sequence[SharedDirectory] = ()  # They need `Devices.disk_bridge`.


class Capacity(NamedTuple):
    vcpus: int
    ram_mib: int
    disk: DiskSpace


class HostInfo(NamedTuple):
    """What a host says of itself. The defaults stand for one that does not answer."""

    kind: str = "unknown"  # "QEMU".
    version: int = 0  # 7.2.1 is 7002001.
    architecture: str = ""
    cpu_model: str = ""
    cpu_features: Sequence[str] = ()
    uptime: str | None = None  # In the words of uptime(1).


class DiskActivity(NamedTuple):
    slot: int
    read_bytes: int = 0
    read_requests: int = 0
    write_bytes: int = 0
    write_requests: int = 0
    errors_count: int | None = None  # None if the hypervisor does not tell.


class Activity(NamedTuple):
    """What a guest has used since its process started."""

    seconds: int
    cpu_nanoseconds: Sequence[int]  # For each vCPU.
    memory_mib: int  # Of the host's memory, now.
    disks: Sequence[DiskActivity]


class GuestFiles(Protocol):
    """What a host keeps for each guest."""

    def prepare(
        self,
        guest_id: str,
        drive: Mapping[str, bytes],
        disks: Mapping[str, LocalDisk],
        console: bytes = b"",
        nvram: Mapping[str, bytes] = {},
    ) -> None:
        """Create a guest's config drive from `drive`, and its disks, console log and NVRAM."""

    def replace_drive(self, guest_id: str, drive: Mapping[str, bytes]) -> None:
        """Write a prepared guest's config drive anew. A live guest keeps the one that it has."""

    @when_gone({})
    def nvram(self, guest_id: str) -> dict[str, bytes]:
        """Return the UEFI variables and TPM state of a guest that is off, for `prepare`."""

    def outline(self, guest_id: str) -> Outline: ...

    def prepare_copy(self, guest_id: str, outline: Outline, disks: Mapping[str, LocalDisk]) -> None:
        """Create the files of a guest that is to migrate here. Its other disks start blank."""

    def prepend_console(self, guest_id: str, earlier: bytes) -> None:
        """Give a guest that has migrated here what it printed on its former host."""

    def complaint(self, guest_id: str) -> str:
        """Return what a guest's QEMU has said of its own failure, if anything."""

    def path(self, guest_id: str, disk: str) -> Path:
        """Return the path of one of a guest's local disks."""

    def export(self, disk: Path, target: Path) -> str:
        """Write a disk as an image, and return its format. Its guest must not be running."""


class Hypervisor(Protocol):
    @property
    def requirements(self) -> Sequence[Requirement]: ...

    @property
    def files(self) -> GuestFiles: ...

    def capacity(self) -> Capacity: ...

    def features(self) -> Features: ...

    def describe_host(self) -> HostInfo: ...

    def start(self, guest_id: str, hardware: Hardware) -> None:
        """Boot a prepared guest whose power is off, or resume one that is suspended."""

    @when_gone(Power.OFF)
    def power(self, guest_id: str) -> Power: ...

    def press_power_button(self, guest_id: str) -> None:
        """Send the ACPI signal, which a guest may miss or ignore."""

    def shut_down(
        self,
        guest_id: str,
        timeout: float,
        retry_interval: float,
        before_signal: Callable[[], object],
    ) -> None:
        """Signal until the guest is off or the time is up. `PowerButton` supplies this."""

    @when_gone(None)
    def power_off(self, guest_id: str) -> None:
        """Cut the power. A suspended guest loses its saved memory."""

    def pause(self, guest_id: str) -> None:
        """Stop a running guest's processors, and return once its writes are in its disks."""

    def unpause(self, guest_id: str) -> None: ...

    def suspend(self, guest_id: str) -> None:
        """Save a live guest's memory to a file. It must be resumed with the same hardware."""

    def plug(self, guest_id: str, disk: Disk) -> None:
        """Hot-plug a disk into a live guest. Its bus is not one of the `NON_HOTPLUG_BUSES`."""

    @when_gone(True)
    def unplug(self, guest_id: str, slot: int, seconds: float) -> bool:
        """Ask a guest once to release a disk, and return whether it did within `seconds`."""

    def plug_nic(self, guest_id: str, nic: Nic, model: str) -> None:
        """Hot-plug a network card into a live guest. The tap must then be set up again."""

    @when_gone(True)
    def unplug_nic(self, guest_id: str, mac: str, slot: int) -> bool:
        """Ask a guest once to release a network card, and return whether it is gone."""

    def notice_growth(self, guest_id: str, disk: Disk) -> None:
        """Tell a live guest that a disk's file has grown."""

    def mirror_disk(self, guest_id: str, disk: Disk) -> bool:
        """Copy what a live guest has in this disk's slot into this disk, which has the same size.

        The copy goes on in the background. Return whether it has caught up. From then on, each
        write goes to both.
        """

    def pivot_disk(self, guest_id: str, disk: Disk) -> bool:
        """Make a live guest use a copy that has caught up, and close the disk that it had.

        Return false if the copy has failed since, so that the guest keeps that disk.
        """

    @when_gone(None)
    def cancel_mirror(self, guest_id: str, slot: int) -> None:
        """Close the copy that `mirror_disk` makes, unless the guest has begun to use it."""

    def export_live(self, guest_id: str, slot: int, target: Path, freeze: Freeze) -> str:
        """Write a point-in-time image of a disk while its guest runs. Return the image's format."""

    def start_incoming(self, guest_id: str, hardware: Hardware, slots: Sequence[int]) -> None:
        """Start a guest that waits for a migration, and for the data of the disks in `slots`.

        Whatever an earlier call started is ended first.
        """

    def provide_shares(self, guest_id: str, directories: Sequence[Path]) -> None:
        """Give a guest that waits for a migration its shares, before the last of it arrives.

        It finds its open files there by their paths. If one is missing, the migration fails.
        """

    def open_channel(
        self, guest_id: str, channel: Channel
    ) -> AbstractContextManager[socket.socket]:
        """Connect to a guest that waits for a migration."""

    def migrate(self, guest_id: str, hardware: Hardware, transfer: Transfer) -> None:
        """Send a live guest to where it has this hardware. Only its own node can call this.

        Afterwards it runs at neither end. After a failure it is still here, but may be paused.
        """

    @when_gone(False)
    def finish_outgoing(self, guest_id: str) -> bool:
        """End any migration. Return whether all of the guest was sent, and it has not run since."""

    @when_gone(False)
    def finish_incoming(self, guest_id: str) -> bool:
        """Return whether all of a guest has arrived. If so, `unpause` makes it run here."""

    def set_password(self, guest_id: str, user: str, password: str) -> None:
        """Have a running guest's agent change an account's password."""

    def inject_nmi(self, guest_id: str) -> None:
        """Send a live guest a non-maskable interrupt, on which its kernel may dump its memory."""

    def activity(self, guest_id: str) -> Activity:
        """Measure a live guest."""

    @when_gone(None)
    def destroy(self, guest_id: str) -> None:
        """Cut the power, and remove the guest's files."""

    @when_gone(b"")
    def console(self, guest_id: str) -> bytes:
        """Return the end of what the guest has written to its serial port, over all its boots."""

    def maintain(self, guest_id: str) -> None:
        """Do a guest's upkeep, such as saving its console log. It is called every few seconds."""

    def inventory(self) -> Iterable[Item]: ...

    def close(self) -> None:
        """Close the connections to the guests, which keep running."""


class Consoles(Protocol):
    """The part of a hypervisor driver that only callers on its own node can use."""

    def open_console(
        self, guest_id: str, kind: ConsoleKind
    ) -> AbstractContextManager[socket.socket]:
        """Connect to a live guest's VNC server, which asks for no password, or serial port."""
