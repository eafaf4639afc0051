from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish
from skerry.compute.operations.steps import ServerJob, shut_down
from skerry.core.operations import operation


@operation("server.hard_reboot.v1", LIFECYCLE, during="rebooting_hard", failed="error")
def hard_reboot(job: ServerJob) -> None:
    """Its action is marked hard, so the shutdown is only recorded."""
    shut_down(job)
    finish(job, "active")
