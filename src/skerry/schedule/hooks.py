"""What the node calls about schedules while it runs."""

from collections.abc import Iterator
from functools import partial

from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks
from skerry.schedule.run import start_due_runs
from skerry.schedule.service import ScheduleService


class ScheduleHooks(ServiceHooks[ScheduleService]):
    def tasks(self) -> Iterator[Task]:
        cluster = self.service.images.cluster
        if cluster.coordinator == cluster.name:
            yield Task("start the schedules that are due", partial(start_due_runs, self.service))
