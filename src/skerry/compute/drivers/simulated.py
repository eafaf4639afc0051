import threading
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from skerry.compute.drivers.protocol import FILES, PROCESS, Capacity, Guest, LocalDisk, Power
from skerry.core.errors import DriverError
from skerry.core.faults import Faults, SimulatedDriver, faultable
from skerry.core.inventory import Item
from skerry.core.shelf import Shelf
from skerry.storage.driver import SIMULATED_SPACE


class _State(Struct):
    power: Power = Power.OFF
    console: str = ""


class SimulatedHypervisor(SimulatedDriver):
    """Its guests run nothing, and shut down at the first signal."""

    def __init__(self, directory: Path, backend: str, faults: Faults) -> None:
        super().__init__("compute", backend, faults)
        self._guests = Shelf(directory, _State)
        self._changed = threading.Condition()

    def capacity(self) -> Capacity:
        return Capacity(vcpus=256, ram_mib=2**20, disk=SIMULATED_SPACE)

    @faultable
    def prepare(self, server_id: str, drive: Mapping[str, bytes], root: LocalDisk | None) -> None:
        if not self.is_prepared(server_id):
            self._guests.put(server_id, _State())

    def is_prepared(self, server_id: str) -> bool:
        return self._guests.get(server_id) is not None

    @faultable
    def start(self, guest: Guest) -> None:
        if not self.is_prepared(guest.id):
            raise DriverError(f"The files of server {guest.id} are missing.")
        self._change(guest.id, {Power.OFF}, Power.RUNNING, "The simulated guest has started.\n")

    def power(self, server_id: str) -> Power:
        return (self._guests.get(server_id) or _State()).power

    @faultable
    def press_power_button(self, server_id: str) -> None:
        self._change(server_id, {Power.RUNNING}, Power.HALTED, "The simulated guest has halted.\n")

    def wait_while_running(self, server_id: str, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self.power(server_id) is not Power.RUNNING, seconds)

    @faultable
    def power_off(self, server_id: str) -> None:
        self._change(server_id, set(Power), Power.OFF, "")

    @faultable
    def destroy(self, server_id: str) -> None:
        with self._changed:
            self._guests.discard(server_id)
            self._changed.notify_all()

    def console(self, server_id: str) -> bytes:
        return (self._guests.get(server_id) or _State()).console.encode()

    def inventory(self) -> Iterator[Item]:
        for server_id, state in self._guests.items():
            yield Item(server_id, FILES)
            if state.power is not Power.OFF:
                yield Item(server_id, PROCESS)

    def close(self) -> None:
        """It holds nothing open."""

    def _change(self, server_id: str, before: set[Power], after: Power, line: str) -> None:
        with self._changed:
            if (state := self._guests.get(server_id)) and state.power in before:
                self._guests.put(server_id, _State(after, state.console + line))
                self._changed.notify_all()
