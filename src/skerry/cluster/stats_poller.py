"""Polling back ends for their statistics in the background, so that no request waits for one."""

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

    def __init__(self, measure: Callable[[], T], unknown: T, answer_timeout: float = 30) -> None:
        self.value = unknown
        self.answer_timeout = (
            answer_timeout  # Seconds after which a measurement counts as unanswered.
        )
        self._measure = measure
        self._failure: str | None = None
        self._running_since: float | None = None
        self._changed = threading.Condition()
        self._requested = self._answered = 0
        self._is_stopping = False

    @property
    def blockers(self) -> list[Blocker]:
        """The reasons why the latest value cannot be trusted, if there are any."""
        since = self._running_since
        is_late = since is not None and time.monotonic() - since > self.answer_timeout
        failure = _NO_ANSWER if is_late else self._failure
        return (
            [Blocker(f"its storage {failure}", "see to the disk or the mount")] if failure else []
        )

    def read(self) -> tuple[T, list[Blocker]]:
        """Return the latest value and its blockers. This never waits, and calls no driver."""
        return self.value, self.blockers

    def start(self) -> None:
        self._failure = _NO_ANSWER  # Until the first measurement has ended.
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
            self.value, self._failure = self._measure(), None
        except Exception as error:  # A driver from another package may raise anything.
            failure = f"fails with '{getattr(error, 'strerror', None) or error}'"
            if failure != self._failure and not isinstance(error, OSError | SkerryError):
                log.exception("A back end could not be measured")
            self._failure = failure
        finally:
            self._running_since = None


def fixed(value: T) -> StatsPoller[T]:
    """Return a poller that only holds what another node has measured."""
    return StatsPoller(lambda: value, value)


# A back end that is given this default makes a poller of its own.
UNMEASURED: StatsPoller[Any] = fixed(None)


class StatsHooks(ServiceHooks[Sequence[StatsPoller[Any]]]):
    """Runs the pollers of this node's back ends while Skerry is up."""

    def __init__(self, stats_pollers: Sequence[StatsPoller[Any]], answer_timeout: float) -> None:
        super().__init__(stats_pollers)
        for stats in stats_pollers:
            stats.answer_timeout = answer_timeout

    def start_up(self) -> None:
        for stats in self.service:
            stats.start()
        self.refresh()

    def refresh(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        for stats in self.service:
            stats.refresh(min(stats.answer_timeout, deadline - time.monotonic()))

    def close(self) -> None:
        for stats in self.service:
            stats.stop()
