from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.endings import finish, put_back
from skerry.compute.operations.steps import ServerJob
from skerry.core.operations import operation


@operation(
    "server.offload.v1", LIFECYCLE, during="shelving_offloading", failed="error", undo=put_back
)
def offload(job: ServerJob) -> None:
    finish(job, "shelved_offloaded")
