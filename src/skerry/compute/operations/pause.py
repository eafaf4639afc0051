from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob
from skerry.core.operations import operation


@operation("server.pause.v1", LIFECYCLE, during="pausing", failed="error", undo=put_back)
def pause(job: ServerJob) -> None:
    finish(job, "paused")
