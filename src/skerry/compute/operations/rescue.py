from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob, prepare, shut_down
from skerry.compute.tables import RESCUE
from skerry.core.operations import operation


@operation("server.rescue.v1", LIFECYCLE, during="rescuing", failed="error", undo=put_back)
def rescue(job: ServerJob) -> None:
    shut_down(job)
    prepare(job, RESCUE)
    finish(job, "rescued")
