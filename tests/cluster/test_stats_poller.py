"""Storage that hangs or fails is reported, and stalls no request."""

import errno
import os
import threading

import pytest

from skerry.cli.client import until
from skerry.cluster.stats_poller import StatsPoller
from tests.volume.factories import make_volume, pool_of


def test_storage_that_hangs_or_fails_is_reported_and_holds_nothing_up():
    answering, outcomes = threading.Event(), [7]

    def measure():
        answering.wait(60)
        if not outcomes:
            raise OSError(errno.ESTALE, os.strerror(errno.ESTALE))
        return outcomes[0]

    def problems():
        return "".join(blocker.problem for blocker in stats.read()[1])

    stats = StatsPoller(measure, 0, answer_timeout=0.2)
    stats.start()
    try:
        assert (stats.value, problems()) == (0, "its storage does not answer")
        answering.set()
        until(lambda: stats.read() == (7, []), "the storage to answer")
        answering.clear()
        until(lambda: "does not answer" in problems(), "the hang to show")
        outcomes.clear()
        answering.set()
        until(lambda: "Stale file handle" in problems(), "the failure to show")
    finally:
        stats.stop()


@pytest.mark.settings("cluster.node_timeout=1")
def test_a_pool_that_hangs_stalls_no_request_and_is_reported(cloud):
    driver = cloud.node.volumes.pools.backends["alpha"].driver
    answering, askers, space = threading.Event(), set(), driver.space

    def hang(pool):
        askers.add(threading.current_thread().name)
        answering.wait(60)
        return space(pool)

    def outages():
        found = cloud.admin.get("/skerry/v1/status")["backends"]
        return [each["outage"] for each in found if each["outage"]]

    older, driver.space = make_volume(cloud.demo, availability_zone="az1"), hang
    try:
        until(lambda: askers, "a measurement to hang")
        make_volume(cloud.demo, availability_zone="az2")
        (outage,) = until(outages, "the hang to be reported")
        assert "volume back end alpha cannot run: its storage does not answer" in outage
        assert pool_of(cloud, make_volume(cloud.demo)) == "beta#pool1"
        cloud.demo.remove(older)
    finally:
        answering.set()
    until(lambda: not outages(), "the pool to recover")
    assert askers == {"stats"}
