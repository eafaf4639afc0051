from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob
from skerry.core.operations import operation


@operation("server.unpause.v1", LIFECYCLE, during="unpausing", failed="error", undo=put_back)
def unpause(job: ServerJob) -> None:
    finish(job, "active")
