"""How a schedule's run is started, for the harness that fails and repeats every step."""

from skerry.schedule import operations
from tests.schedule.factories import SCHEDULES, make_schedule
from tests.share.factories import make_share
from tests.support.scenarios import acting, deleting, scenario

_NOT_DUE = "2999-01-01T00:00:00"


def _second_run(cloud, action, resource):
    schedule = make_schedule(cloud.admin, action, resource, keep={"last": 1}, next_run_at=_NOT_DUE)
    cloud.admin.act(schedule, "run")
    return acting(cloud.admin, schedule, "run")


@scenario(operations.run_operation, ends="active", discard=deleting(SCHEDULES))
def back_up_share(cloud):
    return _second_run(cloud, "backup", make_share(cloud.demo))


@scenario(operations.run_operation, ends="active", discard=deleting(SCHEDULES), alone=True)
def back_up_cloud(cloud):
    return _second_run(cloud, "backup", None)
