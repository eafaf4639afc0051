from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob, prepare, shut_down, switch
from skerry.compute.tables import NEXT
from skerry.core.operations import operation, step


@operation("server.rebuild.v1", LIFECYCLE, during="rebuilding", failed="error", undo=put_back)
def rebuild(job: ServerJob) -> None:
    """The old disk is kept until the new guest has started."""
    shut_down(job)
    prepare(job, NEXT)
    switch(job, NEXT)
    finish(job, "stopped" if was_stopped(job) else "active")


@step
def was_stopped(job: ServerJob) -> bool:
    return job.current().state == "stopped"
