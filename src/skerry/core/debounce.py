"""Debouncing: a burst of requests for some work leads to one prompt call."""

import threading
import time
from collections.abc import Callable


class Debouncer:
    def __init__(self, call: Callable[[], object], rest_seconds: float) -> None:
        self._call = call
        self._rest_seconds = rest_seconds
        self._triggered = threading.Event()
        self._is_closed = False
        self._thread = threading.Thread(target=self._run, name="debounce", daemon=True)
        self._thread.start()

    def trigger(self) -> None:
        self._triggered.set()

    def close(self) -> None:
        self._is_closed = True
        self._triggered.set()
        self._thread.join()

    def _run(self) -> None:
        while self._triggered.wait():
            self._triggered.clear()
            if self._is_closed:
                return
            self._call()
            time.sleep(self._rest_seconds)
