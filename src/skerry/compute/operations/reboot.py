from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish
from skerry.compute.operations.steps import ServerJob, shut_down
from skerry.core.operations import operation


@operation("server.reboot.v1", LIFECYCLE, during="rebooting", failed="error")
def reboot(job: ServerJob) -> None:
    shut_down(job)
    finish(job, "active")
