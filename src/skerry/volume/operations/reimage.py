from skerry.core.operations import StepFailed, operation, step
from skerry.volume.operations.create import provision
from skerry.volume.operations.steps import VolumeJob
from skerry.volume.tables import LIFECYCLE, resting_status


@operation("volume.reimage.v1", LIFECYCLE, during="downloading", failed="error")
def reimage(job: VolumeJob) -> None:
    """Replace all that a volume holds with an image."""
    if refusal := provision(job):
        raise StepFailed(refusal)
    mark_bootable(job)


@step
def mark_bootable(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        LIFECYCLE.settle(tx, volume, resting_status(tx, volume), bootable=True)
