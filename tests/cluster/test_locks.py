"""A node whose session with PostgreSQL ends, and whose locks another takes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import psycopg
import pytest
from sqlalchemy.exc import OperationalError

from skerry.cli.client import until
from tests.volume.factories import request_volume

pytestmark = pytest.mark.slow

_END_THE_HOLDER = """
    SELECT pg_terminate_backend(holder) FROM unnest(pg_blocking_pids(%s)) AS holder
"""


@contextmanager
def taken_away(database, key):
    """Queue for a lock, and end the session that holds it."""
    with (
        psycopg.connect(database, autocommit=True) as rival,
        psycopg.connect(database, autocommit=True) as administrator,
        ThreadPoolExecutor(1) as thread,
    ):
        queued = [rival.info.backend_pid]
        taking = thread.submit(
            rival.execute, "SELECT pg_advisory_lock(hashtextextended(%s, 0))", [key]
        )
        until(lambda: administrator.execute(_END_THE_HOLDER, queued).fetchall(), "a holder")
        taking.result()
        yield


def can_write(cloud):
    with suppress(OperationalError), cloud.node.db.write():
        return True
    return False


def test_work_under_a_lost_lock_writes_nothing_until_it_is_back(open_cloud, database):
    with (
        open_cloud(f"database={database}", simulate=True) as cloud,
        cloud.node.cluster.locks.hold("key"),
    ):
        assert can_write(cloud)
        with taken_away(database, "key"):
            assert not can_write(cloud)
        until(lambda: can_write(cloud), "the lock to be taken back")


def test_a_step_that_loses_its_lock_runs_again(new_node, database):
    (node := new_node(1)).start()
    faults = "/skerry/v1/faults"
    node.admin.post(faults, call="volume.create", delay=3600, times=1)
    volume = request_volume(node.demo)
    until(lambda: not node.admin.get(faults), "the create to reach its driver")
    with taken_away(database, volume.rpartition("/")[2]):
        node.admin.request("DELETE", faults)
        until(lambda: "has lost the lock" in node.log.read_text(), "the node to notice")
        assert node.demo.get(volume)["status"] == "creating"
    node.demo.wait(volume, "available")
    assert "Findings: none" in node.run("check")


def test_a_node_that_loses_its_name_stops(new_node, database):
    process = (node := new_node(1)).launch()
    node.await_serving()
    with taken_away(database, "node n1"):
        process.wait(timeout=60)
    assert "has lost its name to another, so it stops" in node.log.read_text()
