from skerry.compute.operations.steps import ServerJob, destroy, release
from skerry.compute.tables import LIFECYCLE
from skerry.core.operations import operation, remove


@operation("server.delete.v1", LIFECYCLE, during="deleting", failed="error")
def delete(job: ServerJob) -> None:
    """As in OpenStack, the guest gets no warning."""
    destroy(job)
    release(job, terminated=True)
    remove(job)
