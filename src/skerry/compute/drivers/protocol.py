"""What a hypervisor driver does. Every call is safe to repeat."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple, Protocol

from skerry.core.inventory import Item
from skerry.host.disk_images import DiskImage
from skerry.host.machine import DiskSpace
from skerry.host.requirements import Requirement

FILES, PROCESS = "guest files", "guest process"  # The kinds of item in the inventory.


class Power(StrEnum):
    OFF = "off"  # There is no guest: it was never started, or its power was cut.
    RUNNING = "running"
    HALTED = "halted"  # It shut itself down, and stays so until `power_off`.
    FAILED = "failed"  # The hypervisor cannot go on with it.


class LocalDisk(NamedTuple):
    image: DiskImage
    size_gib: int  # 0 keeps the image's size.


class Disk(NamedTuple):
    path: Path
    serial: str


class Nic(NamedTuple):
    mac: str
    namespace: str
    tap: str


class Guest(NamedTuple):
    id: str
    vcpus: int
    ram_mib: int
    disks: Sequence[Disk]  # They follow the local disk, if there is one. The first disk boots.
    nics: Sequence[Nic]


class Capacity(NamedTuple):
    vcpus: int
    ram_mib: int
    disk: DiskSpace


class Hypervisor(Protocol):
    @property
    def requirements(self) -> Sequence[Requirement]: ...

    def capacity(self) -> Capacity: ...

    def prepare(self, server_id: str, drive: Mapping[str, bytes], root: LocalDisk | None) -> None:
        """Make the guest's config drive from these files, and its local disk."""

    def is_prepared(self, server_id: str) -> bool: ...

    def start(self, guest: Guest) -> None:
        """Boot a prepared guest, if its power is off."""

    def power(self, server_id: str) -> Power: ...

    def press_power_button(self, server_id: str) -> None:
        """Send the ACPI signal, which a guest may miss or ignore."""

    def wait_while_running(self, server_id: str, seconds: float) -> None:
        """Return as soon as the guest stops running, or when the time is up."""

    def power_off(self, server_id: str) -> None:
        """Cut the power, and return once the guest's disks are closed."""

    def destroy(self, server_id: str) -> None:
        """Cut the power, and remove what `prepare` made."""

    def console(self, server_id: str) -> bytes:
        """Return the end of what the guest has written to its serial port, over all its boots."""

    def inventory(self) -> Iterable[Item]: ...

    def close(self) -> None:
        """Let go of the guests, which run on."""
