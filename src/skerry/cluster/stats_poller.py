"""Measuring a back end in the background, so that one which hangs or fails stalls no reader."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from skerry.core.backend import Blocker
from skerry.core.errors import SkerryError
from skerry.core.service_hooks import ServiceHooks

log = logging.getLogger(__name__)

T = TypeVar("T")

_INTERVAL_SECONDS = 1
_START_SECONDS = 10  # Skerry starts without the figures that take longer than this.
_NO_ANSWER = "does not answer"


class StatsPoller(Generic[T]):
    """Holds the latest result of `measure`, which runs on a thread of its own after `start`."""

    def __init__(self, measure: Callable[[], T], unknown: T, patience: float = 30) -> None:
        self.value = unknown
        self.patience = patience  # Seconds after which a measurement counts as unanswered.
        self._measure = measure
        self._trouble: str | None = None
        self._running_since: float | None = None
        self._changed = threading.Condition()
        self._requested = self._answered = 0
        self._is_stopping = False

    @property
    def blockers(self) -> list[Blocker]:
        """Why the value cannot be trusted."""
        since = self._running_since
        is_late = since is not None and time.monotonic() - since > self.patience
        trouble = _NO_ANSWER if is_late else self._trouble
        return (
            [Blocker(f"its storage {trouble}", "see to the disk or the mount")] if trouble else []
        )

    def read(self) -> tuple[T, list[Blocker]]:
        """Return the latest value and its gaps. This never waits, and calls no driver."""
        return self.value, self.blockers

    def start(self) -> None:
        self._trouble = _NO_ANSWER  # Until the first measurement has ended.
        threading.Thread(target=self._run, name="stats", daemon=True).start()

    def stop(self) -> None:
        with self._changed:
            self._is_stopping = True
            self._changed.notify_all()

    def refresh(self, timeout: float) -> None:
        """Wait for a measurement that begins after this call, for at most `timeout` seconds."""
        with self._changed:
            wanted = self._requested = self._requested + 1
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._answered >= wanted, timeout)

    def _run(self) -> None:
        while not self._is_stopping:
            requested = self._requested
            self._take()
            with self._changed:
                self._answered = requested
                self._changed.notify_all()
                self._changed.wait_for(
                    lambda: self._is_stopping or self._requested > self._answered, _INTERVAL_SECONDS
                )

    def _take(self) -> None:
        self._running_since = time.monotonic()
        try:
            self.value, self._trouble = self._measure(), None
        except Exception as error:  # A driver from another package may raise anything.
            trouble = f"fails with '{getattr(error, 'strerror', None) or error}'"
            if trouble != self._trouble and not isinstance(error, OSError | SkerryError):
                log.exception("A back end could not be measured")
            self._trouble = trouble
        finally:
            self._running_since = None


def fixed(value: T) -> StatsPoller[T]:
    """Return a gauge that holds what another node has measured."""
    return StatsPoller(lambda: value, value)


UNMEASURED: StatsPoller[Any] = fixed(
    None
)  # The default of a back end that is to make its own gauge.


class StatsHooks(ServiceHooks[Sequence[StatsPoller[Any]]]):
    """Runs the gauges of this node's back ends while Skerry is up."""

    def __init__(self, stats_pollers: Sequence[StatsPoller[Any]], patience: float) -> None:
        super().__init__(stats_pollers)
        for stats in stats_pollers:
            stats.patience = patience

    def start_up(self) -> None:
        for stats in self.service:
            stats.start()
        self.refresh()

    def refresh(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        for stats in self.service:
            stats.refresh(min(stats.patience, deadline - time.monotonic()))

    def close(self) -> None:
        for stats in self.service:
            stats.stop()
