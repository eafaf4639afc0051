"""The shutdown handshake, which is the same on every hypervisor."""

import logging
import time
from abc import ABC, abstractmethod
from collections.abc import Callable

from skerry.compute.drivers.protocol import ALIVE, Power
from skerry.core import waiting
from skerry.core.errors import DriverError
from skerry.core.waiting import Awaited

log = logging.getLogger(__name__)


class PowerButton(ABC):
    @abstractmethod
    def power(self, guest_id: str) -> Power: ...

    @abstractmethod
    def press_power_button(self, guest_id: str) -> None: ...

    def shut_down(
        self,
        guest_id: str,
        timeout: float,
        retry_interval: float,
        before_signal: Callable[[], object],
    ) -> None:
        """A guest that is still booting misses the signal, so it is repeated."""
        began, beat = time.monotonic(), 0

        def is_over() -> bool:
            return time.monotonic() - began >= timeout or self.power(guest_id) not in ALIVE

        def look() -> Awaited | None:
            nonlocal beat
            if is_over():
                return None
            due = round(beat * retry_interval, 6)
            if due < timeout and time.monotonic() - began >= due:
                before_signal()
                try:
                    self.press_power_button(guest_id)
                except DriverError as error:  # To the guest it is one more signal that it missed.
                    log.info("Guest %s could not be signalled: %s", guest_id, error)
                # Beats count from the start, so that slow signals neither shift nor bunch them.
                beat = max(beat, int((time.monotonic() - began) / retry_interval)) + 1
                if is_over():
                    return None
            left = min(beat * retry_interval, timeout) - (time.monotonic() - began)
            return Awaited("the guest to shut down", (guest_id,), max(0, left))

        waiting.wait(look)
