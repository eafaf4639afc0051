from skerry.compute.lifecycle import LIFECYCLE
from skerry.compute.operations.captures import capture, undo
from skerry.compute.operations.endings import finish
from skerry.compute.operations.steps import ServerJob
from skerry.core.operations import operation


@operation("server.snapshot.v1", LIFECYCLE, during="image_snapshot", failed="error", undo=undo)
def snapshot(job: ServerJob) -> None:
    capture(job)
    finish(job)
