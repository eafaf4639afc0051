from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob, shut_down
from skerry.core.operations import operation


@operation("server.unrescue.v1", LIFECYCLE, during="unrescuing", failed="error", undo=put_back)
def unrescue(job: ServerJob) -> None:
    shut_down(job)
    finish(job, "active")
