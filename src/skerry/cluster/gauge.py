"""Measuring storage for the heartbeat, which a disk that fails or hangs must not stop."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from skerry.core.backend import Gap

T = TypeVar("T")

_WAIT_SECONDS = 0.1


class Gauge(Generic[T]):
    def __init__(self, measure: Callable[[], T], unknown: T, patience: float) -> None:
        self._measure = measure
        self._patience = patience
        self._value = unknown
        self._trouble: str | None = None
        self._looking = threading.Thread()
        self._began = 0.0

    def read(self) -> tuple[T, list[Gap]]:
        """Return the latest measure, and why it cannot be trusted."""
        if not self._looking.is_alive():
            self._began = time.monotonic()
            self._looking = threading.Thread(target=self._look, name="gauge", daemon=True)
            self._looking.start()
            self._looking.join(_WAIT_SECONDS)
        elif time.monotonic() - self._began > self._patience:
            self._trouble = "does not answer"
        gaps = [Gap(f"its storage {self._trouble}", "see to the disk or the mount")]
        return self._value, gaps if self._trouble else []

    def _look(self) -> None:
        try:
            self._value, self._trouble = self._measure(), None
        except OSError as error:
            self._trouble = f"fails with '{error.strerror}'"
