"""The shutdown handshake, which is the same on every hypervisor."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from skerry.compute.drivers.protocol import ALIVE, Power
from skerry.core.errors import DriverError

log = logging.getLogger(__name__)


class PowerButton(ABC):
    @abstractmethod
    def power(self, guest_id: str) -> Power: ...

    @abstractmethod
    def press_power_button(self, guest_id: str) -> None: ...

    @abstractmethod
    def wait_while_alive(self, guest_id: str, seconds: float) -> None: ...

    def shut_down(
        self,
        guest_id: str,
        timeout: float,
        retry_interval: float,
        before_signal: Callable[[], object],
    ) -> None:
        """A guest that is still booting misses the signal, so it is repeated."""
        began, beat = time.monotonic(), 0
        while round(beat * retry_interval, 6) < timeout and self.power(guest_id) in ALIVE:
            before_signal()
            try:
                self.press_power_button(guest_id)
            except DriverError as error:  # To the guest it is one more signal that it missed.
                log.info("Guest %s could not be signalled: %s", guest_id, error)
            # Beats count from the start, so that slow signals neither shift nor bunch them.
            elapsed = time.monotonic() - began
            beat = max(beat, int(elapsed / retry_interval)) + 1
            self.wait_while_alive(guest_id, max(0, min(beat * retry_interval, timeout) - elapsed))
