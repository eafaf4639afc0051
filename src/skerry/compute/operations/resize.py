from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob, prepare, shut_down, switch
from skerry.compute.tables import NEXT
from skerry.core.operations import operation


@operation("server.resize.v1", LIFECYCLE, during="resize_migrating", failed="error", undo=put_back)
def resize(job: ServerJob) -> None:
    """Move to another flavor, another host, or both. The old guest waits for a revert."""
    shut_down(job)
    prepare(job, NEXT, copying=True)
    switch(job, NEXT)
    finish(job, "resized")
