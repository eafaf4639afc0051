import logging

from skerry.compute import guests
from skerry.compute.operations.steps import ServerJob, power_off
from skerry.compute.tables import LIFECYCLE
from skerry.core.operations import operation, settle, waiting_step

log = logging.getLogger(__name__)


@operation("server.stop.v1", LIFECYCLE, during="powering-off", failed="error")
def stop(job: ServerJob) -> None:
    ask_guest(job)
    power_off(job)
    settle(job, "stopped")


@waiting_step
def ask_guest(job: ServerJob) -> None:
    """The deadline is in the row, so a restart of Skerry does not start it again."""
    server = job.current()
    assert server.shutdown_deadline
    if not guests.ask_to_shut_down(job.service, server, server.shutdown_deadline, job.current):
        log.warning("Server %s did not shut down in time, so its power is cut.", server.id)
