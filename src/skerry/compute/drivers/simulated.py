"""A hypervisor driver whose guests exist only as records, for `--simulate` and for tests."""

import os
import socket
import threading
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from skerry.compute.drivers.common.guest_files import CONSOLE_BYTES
from skerry.compute.drivers.common.power_button import PowerButton
from skerry.compute.drivers.common.uptime import uptime
from skerry.compute.drivers.devices import NIC_MODELS, VIDEO_MODELS, Features, Firmware
from skerry.compute.drivers.live_migration import (
    CANNOT_MIGRATE_SHARES,
    Amount,
    Channel,
    Outline,
    Progress,
    Transfer,
)
from skerry.compute.drivers.protocol import (
    ALIVE,
    FILES,
    PROCESS,
    Activity,
    Capacity,
    ConsoleKind,
    Disk,
    DiskActivity,
    Freeze,
    Hardware,
    HostInfo,
    LocalDisk,
    Nic,
    Power,
)
from skerry.core import wakeups
from skerry.core.errors import DriverError
from skerry.core.faults import Faults, SimulatedDriver, faultable
from skerry.core.inventory import Item
from skerry.core.json_store import JsonStore
from skerry.storage.driver import SIMULATED_SPACE

_WATCH_SECONDS = 0.05
_VERSIONS = [f"{major}.{minor}" for major in range(4, 11) for minor in range(3)]
_MACHINE_TYPES = {
    **{name: name for v in _VERSIONS for name in (f"pc-i440fx-{v}", f"pc-q35-{v}")},
    "pc": f"pc-i440fx-{_VERSIONS[-1]}",
    "q35": f"pc-q35-{_VERSIONS[-1]}",
}


class _State(Struct):
    power: Power = Power.OFF
    console: str = ""
    slots: frozenset[int] = frozenset()
    nvram: dict[str, bytes] = {}
    vcpus: int = 1
    migration: str | None = None  # "awaited", "arrived" or "left", until it next runs or is off.
    lacks_shares: bool = False  # It waits for a migration, and has not been given them yet.


class SimulatedHypervisor(SimulatedDriver, PowerButton):
    """Its guests run nothing. They do at once what they are asked, and say so on the console."""

    def __init__(self, directory: Path, backend: str, faults: Faults, driver: str = "qemu") -> None:
        """`driver` is the real one that it stands for."""
        super().__init__("compute", backend, faults)
        self.files = self
        self._migrates_shares = driver == "qemu"
        self._guests = JsonStore(directory, _State)
        self._changed = threading.Condition()

    def capacity(self) -> Capacity:
        return Capacity(vcpus=256, ram_mib=2**20, disk=SIMULATED_SPACE)

    def features(self) -> Features:
        models = list(NIC_MODELS), list(VIDEO_MODELS)
        found = Features(_MACHINE_TYPES, *models, list(Firmware), tpm=True, virtiofs=True)
        return found._replace(migrates_shares=self._migrates_shares)

    def describe_host(self) -> HostInfo:
        return HostInfo("simulated", 1_000_000, "x86_64", "simulated", (), uptime())

    @faultable
    def prepare(
        self,
        guest_id: str,
        drive: Mapping[str, bytes],
        disks: Mapping[str, LocalDisk],
        console: bytes = b"",
        nvram: Mapping[str, bytes] = {},
    ) -> None:
        if not self._guests.get(guest_id):
            self._guests.put(guest_id, _State(console=console.decode(), nvram=dict(nvram)))

    @faultable
    def replace_drive(self, guest_id: str, drive: Mapping[str, bytes]) -> None:
        self._require_prepared(guest_id)
        self._change(guest_id, set(Power), "Its config drive was written anew.")

    def nvram(self, guest_id: str) -> dict[str, bytes]:
        return self._state(guest_id).nvram

    def outline(self, guest_id: str) -> Outline:
        return Outline({}, self.nvram(guest_id))

    def prepare_copy(self, guest_id: str, outline: Outline, disks: Mapping[str, LocalDisk]) -> None:
        self.prepare(guest_id, {}, disks, b"", outline.small_files)

    def prepend_console(self, guest_id: str, earlier: bytes) -> None:
        if not (console := self.console(guest_id)).startswith(earlier):
            self._change(guest_id, set(Power), console=(earlier + console).decode())

    def complaint(self, guest_id: str) -> str:
        return ""

    def path(self, guest_id: str, disk: str) -> Path:
        return Path("/simulated", self.backend, guest_id, disk)

    @faultable
    def export(self, disk: Path, target: Path) -> str:
        target.touch()
        os.truncate(target, 2**20)
        return "raw"

    def export_live(self, guest_id: str, slot: int, target: Path, freeze: Freeze) -> str:
        if freeze is not Freeze.NEVER:
            self._change(guest_id, ALIVE, "The file systems were frozen for a snapshot.")
        return self.export(self.path(guest_id, str(slot)), target)

    @faultable
    def set_password(self, guest_id: str, user: str, password: str) -> None:
        self._change(guest_id, ALIVE, f"The password of {user} has changed.")

    @faultable
    def inject_nmi(self, guest_id: str) -> None:
        self._require_alive(guest_id)
        self._change(guest_id, ALIVE, "The simulated guest has had an NMI.")

    @faultable
    def activity(self, guest_id: str) -> Activity:
        """It runs nothing, so it uses nothing."""
        self._require_alive(guest_id)
        state = self._state(guest_id)
        return Activity(0, [0] * state.vcpus, 0, list(map(DiskActivity, sorted(state.slots))))

    @contextmanager
    def open_console(self, guest_id: str, kind: ConsoleKind) -> Iterator[socket.socket]:
        """The serial port echoes what it is sent."""
        self._require_alive(guest_id)
        if kind == "vnc":
            raise DriverError("A simulated guest has no screen.")
        near, far = socket.socketpair()
        with near:
            threading.Thread(target=_echo, args=[far], daemon=True).start()
            yield near

    @faultable
    def start(self, guest_id: str, hardware: Hardware) -> None:
        self._require_prepared(guest_id)
        lines = [
            "The simulated guest is booting.",
            f"vCPUs: {hardware.vcpus}. RAM: {hardware.ram_mib} MiB.",
            f"Machine: {hardware.devices.machine_type}. Firmware: {hardware.devices.firmware}.",
            *map(_describe, hardware.disks),
            *map(_describe_nic, hardware.nics),
            *(f"It has a share with the tag {share.tag}." for share in hardware.shares),
            "The simulated guest has started.",
        ]
        slots = frozenset(disk.slot for disk in hardware.disks)
        self._change(
            guest_id, [Power.OFF], *lines, power=Power.RUNNING, slots=slots, vcpus=hardware.vcpus
        )
        self._change(guest_id, [Power.SUSPENDED], power=Power.RUNNING)

    def power(self, guest_id: str) -> Power:
        return self._state(guest_id).power

    @faultable
    def press_power_button(self, guest_id: str) -> None:
        line = "The simulated guest has halted."
        self._change(guest_id, [Power.RUNNING], line, power=Power.HALTED)

    @faultable
    def power_off(self, guest_id: str) -> None:
        self._change(
            guest_id, set(Power) - {Power.OFF}, power=Power.OFF, slots=frozenset(), migration=None
        )

    @faultable
    def pause(self, guest_id: str) -> None:
        self._change(guest_id, [Power.RUNNING], power=Power.PAUSED)

    @faultable
    def unpause(self, guest_id: str) -> None:
        self._change(guest_id, [Power.PAUSED], power=Power.RUNNING, migration=None)

    @faultable
    def suspend(self, guest_id: str) -> None:
        self._change(guest_id, ALIVE, power=Power.SUSPENDED)

    @faultable
    def plug(self, guest_id: str, disk: Disk) -> None:
        if disk.slot not in (slots := self._state(guest_id).slots):
            self._change(guest_id, ALIVE, _describe(disk), slots=slots | {disk.slot})

    @faultable
    def unplug(self, guest_id: str, slot: int, seconds: float) -> bool:
        if slot in (slots := self._state(guest_id).slots):
            self._change(guest_id, [Power.RUNNING], f"Disk {slot} is gone.", slots=slots - {slot})
        with self._changed:
            return self._changed.wait_for(lambda: slot not in self._state(guest_id).slots, seconds)

    @faultable
    def plug_nic(self, guest_id: str, nic: Nic, model: str) -> None:
        self._change(guest_id, ALIVE, _describe_nic(nic))

    @faultable
    def unplug_nic(self, guest_id: str, mac: str, slot: int) -> bool:
        self._change(guest_id, [Power.RUNNING], f"The network card {mac} is gone.")
        return self.power(guest_id) is not Power.PAUSED

    @faultable
    def notice_growth(self, guest_id: str, disk: Disk) -> None:
        self._change(guest_id, ALIVE, f"Disk {disk.slot} has grown.")

    @faultable
    def mirror_disk(self, guest_id: str, disk: Disk) -> bool:
        self._require_alive(guest_id)
        return True

    @faultable
    def pivot_disk(self, guest_id: str, disk: Disk) -> bool:
        self._change(guest_id, ALIVE, f"Disk {disk.slot} has moved to a copy, {disk.serial}.")
        return True

    def cancel_mirror(self, guest_id: str, slot: int) -> None:
        """Do nothing, because a simulated copy is complete at once."""

    @faultable
    def start_incoming(self, guest_id: str, hardware: Hardware, slots: Sequence[int]) -> None:
        self._require_prepared(guest_id)
        waiting = {"power": Power.PAUSED, "vcpus": hardware.vcpus, "migration": "awaited"}
        self._change(guest_id, set(Power), **waiting, lacks_shares=bool(hardware.shares))

    @faultable
    def provide_shares(self, guest_id: str, directories: Sequence[Path]) -> None:
        self._require_alive(guest_id)
        self._change(guest_id, ALIVE, lacks_shares=False)

    @contextmanager
    def open_channel(self, guest_id: str, channel: Channel) -> Iterator[socket.socket]:
        """The guest's slots arrive as one line, and one byte is the answer."""

        def receive() -> None:
            with far, far.makefile("rb") as stream, suppress(OSError):
                if (line := stream.readline()) and not self._state(guest_id).lacks_shares:
                    slots = msgspec.json.decode(line, type=frozenset[int])
                    self._change(guest_id, ALIVE, slots=slots, migration="arrived")
                    far.sendall(b".")

        if self._state(guest_id).migration != "awaited":
            raise DriverError("The guest does not wait for a migration.")
        near, far = socket.socketpair()
        with near:
            threading.Thread(target=receive, daemon=True).start()
            yield near

    @faultable
    def migrate(self, guest_id: str, hardware: Hardware, transfer: Transfer) -> None:
        """With a limit on its speed, it takes as long as the memory would, or until a pause."""
        if hardware.shares and not self._migrates_shares:
            raise DriverError(CANNOT_MIGRATE_SHARES)
        total, speed, began = hardware.ram_mib, transfer.mib_per_second, time.monotonic()
        while speed and self.power(guest_id) is Power.RUNNING:
            if (sent := int((time.monotonic() - began) * speed)) >= total:
                break
            transfer.watch(Progress(Amount(*(mib << 20 for mib in (total, sent, total - sent)))))
            with self._changed:
                self._changed.wait(_WATCH_SECONDS)
        self._require_alive(guest_id)
        self._change(guest_id, ALIVE, power=Power.PAUSED)
        transfer.before_switch()
        with transfer.connect("memory") as channel:
            channel.sendall(msgspec.json.encode(self._state(guest_id).slots) + b"\n")
            if not channel.recv(1):
                raise DriverError("The destination did not take the guest.")
        self._change(guest_id, ALIVE, migration="left")

    def finish_outgoing(self, guest_id: str) -> bool:
        return self._state(guest_id).migration == "left"

    @faultable
    def finish_incoming(self, guest_id: str) -> bool:
        return self._state(guest_id).migration == "arrived"

    @faultable
    def destroy(self, guest_id: str) -> None:
        with self._changed:
            self._guests.discard(guest_id)
            self._changed.notify_all()

    def console(self, guest_id: str) -> bytes:
        return self._state(guest_id).console.encode()

    def maintain(self, guest_id: str) -> None:
        """Do nothing, because a simulated guest has no process."""

    def inventory(self) -> Iterator[Item]:
        for guest_id, state in self._guests.items():
            yield Item(guest_id, FILES)
            if state.power not in (Power.OFF, Power.SUSPENDED):
                yield Item(guest_id, PROCESS)

    def close(self) -> None:
        """It holds nothing open."""

    def _state(self, guest_id: str) -> _State:
        return self._guests.get(guest_id) or _State()

    def _require_prepared(self, guest_id: str) -> None:
        if not self._guests.get(guest_id):
            raise DriverError(f"The files of guest {guest_id} are missing.")

    def _require_alive(self, guest_id: str) -> None:
        if self.power(guest_id) not in ALIVE:
            raise DriverError("The guest is not running.")

    def _change(self, guest_id: str, when: Container[Power], *lines: str, **to: object) -> None:
        """Print these lines and set these fields, if the guest's power state is one of `when`."""
        with self._changed:
            if (state := self._guests.get(guest_id)) and state.power in when:
                console = (state.console + "".join(f"{line}\n" for line in lines))[-CONSOLE_BYTES:]
                self._guests.put(guest_id, structs.replace(state, **{"console": console} | to))
                self._changed.notify_all()
                if to:
                    wakeups.notify(guest_id)


def _describe(disk: Disk) -> str:
    return f"Disk {disk.slot} is {disk.serial}{', opened directly' * disk.direct}."


def _describe_nic(nic: Nic) -> str:
    return f"It has a network card with the address {nic.mac}."


def _echo(port: socket.socket) -> None:
    with port, suppress(OSError):
        while data := port.recv(1 << 16):
            port.sendall(data)
