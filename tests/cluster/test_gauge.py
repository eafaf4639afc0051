import errno
import os
import threading

from skerry.cli.client import until
from skerry.cluster.gauge import Gauge


def test_storage_that_hangs_or_fails_is_reported_and_holds_nothing_up():
    answering, outcomes = threading.Event(), [7]

    def measure():
        answering.wait(60)
        if not outcomes:
            raise OSError(errno.ESTALE, os.strerror(errno.ESTALE))
        return outcomes[0]

    def troubles():
        return "".join(gap.problem for gap in gauge.read()[1])

    gauge = Gauge(measure, 0, patience=0.2)
    assert gauge.read() == (0, [])
    until(lambda: "does not answer" in troubles(), "the hang to show")
    answering.set()
    until(lambda: gauge.read() == (7, []), "the storage to recover")
    outcomes.clear()
    until(lambda: "Stale file handle" in troubles(), "the failure to show")
