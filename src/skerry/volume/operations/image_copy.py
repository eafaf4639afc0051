from skerry.core.operations import operation, settle, step
from skerry.volume.located import held_still, in_pool, locate
from skerry.volume.operations.steps import VolumeJob, discard
from skerry.volume.tables import LIFECYCLE


@operation("volume.image_copy.v1", LIFECYCLE, during="creating", failed="error", undo=discard)
def copy_for_image(job: VolumeJob) -> None:
    """Clone a volume for the service project, to cache an image or to hold one."""
    clone(job)
    settle(job, "available")


@step
def clone(job: VolumeJob) -> None:
    """The source is read in this pool, even if a retry has since begun it anew in another."""
    copy = job.current()
    assert copy.pool
    assert copy.source_volid
    with held_still(job.service, [copy.source_volid]):
        locate(job.service, copy).copy_from(in_pool(job.service, copy.pool, copy.source_volid))
