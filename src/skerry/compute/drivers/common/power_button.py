"""The graceful shutdown by the ACPI power button, which is the same on every hypervisor."""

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
        """Press the button at each interval, because a guest that is still booting misses it."""
        began, next_signal = time.monotonic(), 0

        def is_over() -> bool:
            return time.monotonic() - began >= timeout or self.power(guest_id) not in ALIVE

        def look() -> Awaited | None:
            nonlocal next_signal
            if is_over():
                return None
            due = round(next_signal * retry_interval, 6)
            if due < timeout and time.monotonic() - began >= due:
                before_signal()
                try:
                    self.press_power_button(guest_id)
                except DriverError as error:  # To the guest it is one more signal that it missed.
                    log.info("Guest %s could not be signalled: %s", guest_id, error)
                # Signals are timed from the start, so a slow one neither shifts nor bunches them.
                next_signal = max(next_signal, int((time.monotonic() - began) / retry_interval)) + 1
                if is_over():
                    return None
            left = min(next_signal * retry_interval, timeout) - (time.monotonic() - began)
            return Awaited("the guest to shut down", (guest_id,), max(0, left))

        waiting.wait(look)
