"""An operation's first step begins before its workflow is claimed."""

import asyncio
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from dbos import DBOS

from benchmarks.timing import meanwhile
from skerry.cli.client import until
from skerry.core.errors import DriverError
from skerry.volume.tables import VOLUMES
from skerry.volume.volumes.create import create_volume_operation
from tests.compute.factories import make_server, take
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

pytestmark = pytest.mark.settings("volume.quota.volumes=-1")


@pytest.fixture
def ran(cloud):
    """The steps that have run since the launch's first operation, which gets no head start."""
    volumes.make_volume(cloud.demo)
    await_workflows(cloud)
    steps = []

    def noting(_operation, step, work):
        steps.append(step)
        return work()

    cloud.wrap_step = noting
    return steps


def await_workflows(cloud):
    until(lambda: not cloud.node.engine.unfinished(), "the workflows to end")


def told_steps(cloud, path):
    (run,) = cloud.admin.get(f"/skerry/v1/explain/{id_in(path)}")["operations"]
    return [step["name"] for step in run["steps"]]


@pytest.mark.usefixtures("ran")
def test_the_first_step_does_not_wait_for_the_queue(cloud):
    statuses = []

    def noting(_operation, _step, work):
        statuses.extend(each.status for each in cloud.node.engine.unfinished().values())
        return work()

    cloud.wrap_step = noting
    for _ in range(5):  # The queue is also polled, which may come first.
        volumes.make_volume(cloud.demo)
        await_workflows(cloud)
    assert "ENQUEUED" in statuses


def test_a_step_runs_once_whenever_its_workflow_is_claimed(cloud, ran):
    user = cloud.demo
    with meanwhile(lambda: DBOS.wake_queue("node-skerry"), 1), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: volumes.make_volume(user), range(20)))
    await_workflows(cloud)
    assert Counter(ran) == {"provision": 20}


def test_an_operation_that_is_rolled_back_never_begins(cloud, ran):
    with cloud.node.db.write() as tx, tx.dry_run() as trial:
        volume = VOLUMES.first(trial)
        VOLUMES.delete(trial, volume)
        cloud.node.engine.create(trial, create_volume_operation, volume)
    volumes.make_volume(cloud.demo)
    await_workflows(cloud)
    assert ran == ["provision"]


@pytest.mark.usefixtures("ran")
def test_the_last_step_is_told_before_and_after_its_workflow_ends(cloud):
    volume = volumes.make_volume(cloud.demo)
    assert until(lambda: told_steps(cloud, volume), "the step") == ["provision"]
    await_workflows(cloud)
    cloud.restart()
    assert told_steps(cloud, volume) == ["provision"]


def test_the_next_launch_does_not_repeat_a_step_that_ended_its_operation(cloud, ran):
    for _ in range(3):  # A poll of the queue may come before a restart.
        volumes.make_volume(cloud.demo)
        cloud.restart()
        volumes.make_volume(cloud.demo)
        await_workflows(cloud)
    assert Counter(ran) == {"provision": 6}


@pytest.mark.parametrize("stopped_in", range(4))
def test_the_next_launch_goes_on_from_the_step_that_was_running(cloud, ran, stopped_in):
    whole = ["provision", "discard", "place_again", "provision"]
    stuck, released, failed = threading.Event(), threading.Event(), threading.Event()

    def failing_once(_operation, step, work):
        ran.append(step)
        if len(ran) == stopped_in + 1:
            stuck.set()
            released.wait(60)
            raise DriverError("This step's launch has ended.")
        if not failed.is_set():
            failed.set()
            raise DriverError("The first pool fails.")
        return work()

    cloud.wrap_step = failing_once
    volume = volumes.request_volume(cloud.demo)
    try:
        assert stuck.wait(60)
        cloud.restart()
        cloud.demo.wait(volume, "available")
    finally:
        released.set()
    await_workflows(cloud)
    assert ran == whole[: stopped_in + 1] + whole[stopped_in:]
    assert told_steps(cloud, volume) == whole


@pytest.mark.usefixtures("ran")
def test_an_operation_of_several_steps_is_claimed_during_its_first(cloud, monkeypatch):
    server, looks, seen = make_server(cloud.demo), [], []
    take(cloud.demo, server, "os-stop")
    take(cloud.demo, server, "os-start")
    await_workflows(cloud)

    def noting(_operation, _step, work):
        seen.append(len(looks))
        return work()

    head_starts = cloud.node.engine._launch.head_starts
    until(lambda: not head_starts._will_look, "the look that is already due")
    monkeypatch.setattr(head_starts, "_look", lambda: None)  # It comes later, for a whole batch.
    monkeypatch.setattr(head_starts, "_look_at_queue", lambda: looks.append(None))
    cloud.wrap_step = noting
    volumes.make_volume(cloud.demo)
    await_workflows(cloud)
    assert seen == [0]
    take(cloud.demo, server, "os-stop")
    assert seen[1] == 1


def test_operations_do_not_run_on_the_event_loop_of_whoever_launched_the_engine(cloud):
    async def without_yielding():
        cloud.restart()
        volumes.make_volume(cloud.demo)

    asyncio.run(without_yielding())
