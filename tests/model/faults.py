"""Steps and driver calls that are slow, so that operations overlap, or fail, so that they undo."""

import random
import threading
import time

from skerry.core.errors import DriverError


class RandomFaults:
    def __init__(self, seed):
        self.failures = 0
        self._random = random.Random(seed)
        self._step = threading.local()

    def run_step(self, operation, step, work):
        # A forced delete is meant to go on past a failure, and to leave what the audit then shows.
        # The step `fail` only records a failure.
        self._step.may_fail = "force" not in operation and step != "fail"
        try:
            self.apply_fault()
            return work()
        finally:
            self._step.may_fail = False

    def apply_fault(self):
        self.delay()
        if getattr(self._step, "may_fail", False) and self._random.random() < 0.015:
            self.failures += 1
            raise DriverError("The model failed this call.")

    def delay(self, probability=0.2, longest=0.04):
        if self._random.random() < probability:
            time.sleep(self._random.uniform(0, longest))
