from skerry.core.operations import operation, step
from skerry.core.refusals import refusable
from skerry.share import secondaries
from skerry.share.operations.steps import ShareJob, drop_wanted_size, keep_size, place
from skerry.share.statuses import SHARE_LIFECYCLE


@operation(
    "share.extend.v1", SHARE_LIFECYCLE, during="extending", failed="extending_error", undo=keep_size
)
def extend_share(job: ShareJob) -> None:
    refusable(resize, job, drop_wanted_size)


@operation(
    "share.shrink.v1", SHARE_LIFECYCLE, during="shrinking", failed="shrinking_error", undo=keep_size
)
def shrink_share(job: ShareJob) -> None:
    refusable(resize, job, drop_wanted_size)


@step
def resize(job: ShareJob) -> None:
    at, size = place(job), job.current().wanted_size
    assert size
    at.driver.resize_share(at.share._replace(size_gib=size), at.server)
    with job.write() as (tx, share):
        share = SHARE_LIFECYCLE.settle(tx, share, "available", size=size, wanted_size=None)
        secondaries.follow(tx, share)
