from skerry.core.operations import StepFailed, operation
from skerry.volume.operations.create import provision
from skerry.volume.operations.steps import VolumeJob
from skerry.volume.tables import LIFECYCLE


@operation("volume.reimage.v1", LIFECYCLE, during="downloading", failed="error")
def reimage(job: VolumeJob) -> None:
    """Replace all that a volume holds with an image."""
    if refusal := provision(job):
        raise StepFailed(refusal)
