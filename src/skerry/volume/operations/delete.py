from skerry.core.operations import operation, remove
from skerry.volume.operations.steps import VolumeJob, discard
from skerry.volume.tables import LIFECYCLE


@operation("volume.delete.v1", LIFECYCLE, during="deleting", failed="error_deleting")
def delete(job: VolumeJob) -> None:
    discard(job)
    remove(job)
