from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob
from skerry.core.operations import operation


@operation("server.resume.v1", LIFECYCLE, during="resuming", failed="error", undo=put_back)
def resume(job: ServerJob) -> None:
    finish(job, "active")
