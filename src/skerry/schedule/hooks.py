"""What the node calls about schedules while it runs."""

from collections.abc import Iterator
from functools import partial

from skerry.core.periodic import Task
from skerry.core.service_hooks import ServiceHooks
from skerry.schedule.run import start_due_runs
from skerry.schedule.service import ScheduleService
from skerry.schedule.tables import LIFECYCLE, SCHEDULES


class ScheduleHooks(ServiceHooks[ScheduleService]):
    def tasks(self) -> Iterator[Task]:
        cluster = self.service.images.cluster
        if cluster.coordinator == cluster.name:
            yield Task("start the schedules that are due", partial(start_due_runs, self.service))

    def begin_recovery(self) -> None:
        """End the run that saved the records. A later one deletes what has expired."""
        with self.service.db.write() as tx:
            for schedule in SCHEDULES.all(tx, status="running"):
                LIFECYCLE.take_back(tx, schedule, "active")
