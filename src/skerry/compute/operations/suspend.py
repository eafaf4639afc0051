from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob
from skerry.core.operations import operation


@operation("server.suspend.v1", LIFECYCLE, during="suspending", failed="error", undo=put_back)
def suspend(job: ServerJob) -> None:
    finish(job, "suspended")
