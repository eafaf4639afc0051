from skerry.compute.operations.steps import ServerJob, power_off, power_on
from skerry.compute.tables import LIFECYCLE
from skerry.core.operations import operation, settle


@operation("server.start.v1", LIFECYCLE, during="powering-on", failed="stopped", undo=power_off)
def start(job: ServerJob) -> None:
    power_on(job)
    settle(job, "active")
