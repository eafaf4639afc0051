from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish
from skerry.compute.operations.steps import ServerJob, ask_guest
from skerry.core.operations import operation


@operation("server.stop.v1", LIFECYCLE, during="powering-off", failed="error")
def stop(job: ServerJob) -> None:
    ask_guest(job)
    finish(job, "stopped")
