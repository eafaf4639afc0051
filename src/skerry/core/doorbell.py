"""A call that is made soon after it is asked for, and once for a burst of requests."""

import threading
import time
from collections.abc import Callable


class Doorbell:
    def __init__(self, call: Callable[[], object], rest_seconds: float) -> None:
        self._call = call
        self._rest_seconds = rest_seconds
        self._rung = threading.Event()
        self._is_closed = False
        self._thread = threading.Thread(target=self._answer, name="doorbell", daemon=True)
        self._thread.start()

    def ring(self) -> None:
        self._rung.set()

    def close(self) -> None:
        self._is_closed = True
        self._rung.set()
        self._thread.join()

    def _answer(self) -> None:
        while self._rung.wait():
            self._rung.clear()
            if self._is_closed:
                return
            self._call()
            time.sleep(self._rest_seconds)
