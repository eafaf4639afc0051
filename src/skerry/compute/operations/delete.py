from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.steps import ServerJob
from skerry.compute.operations.teardown import tear_down
from skerry.core.operations import operation, remove


@operation("server.delete.v1", LIFECYCLE, during="deleting", failed="error")
def delete(job: ServerJob) -> None:
    """As in OpenStack, the guest gets no warning."""
    tear_down(job, terminated=True)
    remove(job)
