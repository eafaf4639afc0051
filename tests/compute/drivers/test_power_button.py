"""When a guest that does not answer is signalled, on a clock that only waiting moves."""

import pytest

from skerry.compute.drivers.common import power_button
from skerry.compute.drivers.protocol import Power


class DeafGuest(power_button.PowerButton):
    def __init__(self, press_seconds):
        self.now, self.pressed_at, self._press_seconds = 0.0, [], press_seconds

    def power(self, _guest_id):
        return Power.RUNNING

    def press_power_button(self, _guest_id):
        self.pressed_at.append(self.now)
        self.now += self._press_seconds

    def monotonic(self):
        return self.now

    def wait(self, look):
        while awaited := look():
            self.now += awaited.seconds


@pytest.mark.parametrize(
    ("press_seconds", "times"),
    [(0, [0, 0.5, 1, 1.5, 2, 2.5]), (0.25, [0, 0.5, 1, 1.5, 2, 2.5]), (0.75, [0, 1, 2])],
)
def test_signals_keep_to_the_interval_however_long_each_takes(monkeypatch, press_seconds, times):
    guest = DeafGuest(press_seconds)
    monkeypatch.setattr(power_button, "time", guest)
    monkeypatch.setattr(power_button, "waiting", guest)
    guest.shut_down("guest", 3, 0.5, lambda: None)
    assert (guest.pressed_at, guest.now) == (times, 3)
