"""Every step of every operation is failed, repeated and crashed."""

import importlib
import itertools
import re
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

import pytest

from skerry.core.errors import DriverError, Refusal
from skerry.core.faults import Faults
from skerry.core.lifecycle import action_of
from skerry.core.operations import Superseded
from skerry.core.postgresql import Postgresql
from skerry.core.waiting import Blocked
from tests.support.crashing import crash_at_each_step
from tests.support.scenarios import GONE, Scenario

SCENARIOS = {
    f"{path.parent.name}.{name}": value
    for path in sorted(Path(__file__).parent.glob("*/scenarios.py"))
    for name, value in vars(importlib.import_module(f"tests.{path.parent.name}.scenarios")).items()
    if isinstance(value, Scenario)
}
_INJECTED = "The harness failed this step."

pytestmark = pytest.mark.settings("share.quota.share_networks=-1")


@pytest.fixture(params=SCENARIOS)
def scenario(request):
    return SCENARIOS[request.param]


@pytest.fixture
def stage(open_cloud, scenario):
    with open_cloud(*scenario.settings, simulate=True) as cloud:
        yield cloud


class Saboteur:
    """Runs each step of one operation twice, and fails the one with a given number."""

    def __init__(self, operation, fail_at=None, *, after_work=False):
        self.steps = []
        self._operation, self._fail_at, self._after_work = operation, fail_at, after_work

    def __call__(self, operation, step, work):
        if operation != self._operation:
            return work()
        self.steps.append(step)
        fails = len(self.steps) == self._fail_at
        if not fails or self._after_work:
            try:
                result = work()
                with suppress(Superseded):  # It was the last step, and has let go of the row.
                    assert work() == result, f"{step} gave another result when it ran again"
            except Blocked:  # It will be called again, and counts once.
                self.steps.pop()
                raise
        if fails:
            raise DriverError(_INJECTED)
        return result


def row(cloud, scenario, resource_id):
    operation, _ = cloud.node.engine.operations[scenario.operation]
    with cloud.node.db.read() as tx:
        return operation.lifecycle.table.find(tx, resource_id)


def has_succeeded(cloud, scenario, resource_id):
    found = row(cloud, scenario, resource_id)
    return found is None if scenario.ends is GONE else found and found.status == scenario.ends


def is_outstanding(cloud, resource_id):
    """Whether its page would show a failure, which no event of success has followed."""
    return cloud.admin.get("/skerry/v1/messages", outstanding_for=resource_id, all_tenants=1)


def play(cloud, scenario, saboteur):
    act = scenario.arrange(cloud)
    cloud.settle()
    plainly, cloud.wrap_step = cloud.wrap_step, saboteur
    resource_id = act()
    cloud.settle()
    cloud.wrap_step = plainly
    return resource_id


def test_every_operation_has_a_scenario(cloud):
    assert set(cloud.node.engine.operations) == {each.operation for each in SCENARIOS.values()}


def test_each_step_can_run_twice(stage, scenario, caplog):
    resource_id = play(stage, scenario, whole := Saboteur(scenario.operation))
    assert whole.steps
    assert has_succeeded(stage, scenario, resource_id)
    assert not [record for record in caplog.records if record.exc_info]


@pytest.mark.extended
def test_each_request_can_be_rehearsed(open_cloud, postgresql_server, scenario, monkeypatch):
    monkeypatch.setattr(Postgresql, "is_contended", True)
    database = f"database={postgresql_server.new_database()}"
    with open_cloud(database, *scenario.settings, simulate=True) as cloud:
        resource_id = play(cloud, scenario, whole := Saboteur(scenario.operation))
        assert whole.steps
        assert has_succeeded(cloud, scenario, resource_id)


@pytest.mark.slow
def test_each_step_can_fail(stage, scenario, caplog):
    play(stage, scenario, whole := Saboteur(scenario.operation))
    assert whole.steps
    assert stage.audit().findings == []

    for number, after_work in itertools.product(range(1, len(whole.steps) + 1), (False, True)):
        if whole.steps[number - 1] == scenario.forces and not after_work:
            continue
        where = f"failing {'after' if after_work else 'before'} {whole.steps[number - 1]}"
        saboteur = Saboteur(scenario.operation, number, after_work=after_work)
        resource_id = play(stage, scenario, saboteur)
        if not has_succeeded(stage, scenario, resource_id):
            subject = scenario.subject(stage, resource_id)
            assert _INJECTED in "".join(stage.admin.messages(subject)), where
            assert is_outstanding(stage, subject), where
            assert stage.audit().findings == [], where
            scenario.discard(stage, resource_id)
            stage.settle()
            assert row(stage, scenario, resource_id) is None, where
            assert stage.audit().findings == [], where
    assert not [record for record in caplog.records if record.exc_info]


# Operations on an existing resource that end in an error status even when they are refused.
NOT_AS_IT_WAS = {
    # What was asked to end may still go on, and the status must say so.
    *("share.access.deny", "volume.disconnect", "volume.connect", "volume.reconnect"),
    *("server.stop", "server.reboot", "server.hard_reboot", "server.delete", "server.clear_up"),
    # Parts of the data may be gone by then.
    *("share.group.snapshot.delete", "volume.group_snapshot.delete", "share.replica.delete"),
    "volume.reimage",
    "schedule.run",  # Its status tells of the last run.
}
_NOT_REFUSABLE = re.compile(r"\b(create|recover|manage|image_copy|allow|force_\w+)\b")


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenario",
    [name for name, each in SCENARIOS.items() if not _NOT_REFUSABLE.search(each.operation)],
    indirect=True,
)
def test_a_refusal_leaves_the_resource_as_it_was(stage, scenario, monkeypatch):
    act, refused, running = scenario.arrange(stage), [], ContextVar("running", default=None)
    stage.settle()
    operation, _ = stage.node.engine.operations[scenario.operation]
    table = operation.lifecycle.table
    with stage.node.db.read() as tx:
        before = {each.id: (each.status, table.charges(each)) for each in table.all(tx)}

    def note_operation(name, _step, work):
        running.set(name)
        return work()

    def refuse_once(_faults, call, _backend):
        if running.get() == operation.name and not refused and "power_button" not in call:
            refused.append(call)
            raise Refusal(_INJECTED)

    stage.wrap_step = note_operation
    monkeypatch.setattr(Faults, "apply_fault", refuse_once)
    resource_id = act()
    stage.settle()
    found = row(stage, scenario, resource_id)
    if not refused or "error" not in operation.failed:
        assert "error" not in (found.status if found else "")
    elif action_of(scenario.operation) in NOT_AS_IT_WAS:
        assert "error" in found.status
    else:
        assert (found.status, table.charges(found)) == before[resource_id], refused
        assert stage.admin.messages(resource_id)


@pytest.mark.slow
def test_each_step_can_crash(stage, scenario):
    act = scenario.arrange(stage)
    with stage.paused():
        resource_id = act()
        assert crash_at_each_step(stage.state.path, scenario.operation) > 0
    stage.settle()
    assert has_succeeded(stage, scenario, resource_id)
