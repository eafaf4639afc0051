from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob
from skerry.core.operations import operation, step


@operation(
    "server.confirm_resize.v1", LIFECYCLE, during="resize_confirming", failed="error", undo=put_back
)
def confirm_resize(job: ServerJob) -> None:
    finish(job, "active" if is_running(job) else "stopped")


@step
def is_running(job: ServerJob) -> bool:
    return job.current().runs
