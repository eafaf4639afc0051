from skerry.core.operations import operation, step
from skerry.share import secondaries
from skerry.share.drivers.protocol import WouldLoseData
from skerry.share.operations.steps import ShareJob, keep_size, place
from skerry.share.statuses import SHARE_LIFECYCLE
from skerry.share.tables import SHARES


@operation(
    "share.extend.v1", SHARE_LIFECYCLE, during="extending", failed="extending_error", undo=keep_size
)
def extend_share(job: ShareJob) -> None:
    resize(job)


@operation(
    "share.shrink.v1", SHARE_LIFECYCLE, during="shrinking", failed="shrinking_error", undo=keep_size
)
def shrink_share(job: ShareJob) -> None:
    resize(job)


@step
def resize(job: ShareJob) -> None:
    at, size = place(job), job.current().wanted_size
    assert size
    try:
        at.driver.resize_share(at.share._replace(size_gib=size), at.server)
    except WouldLoseData as refusal:  # Nothing has changed, so the share stays usable.
        with job.write() as (tx, share):
            share = SHARES.update(tx, share, wanted_size=None)
            SHARE_LIFECYCLE.fail(tx, share, "available", str(refusal))
    else:
        with job.write() as (tx, share):
            share = SHARE_LIFECYCLE.settle(tx, share, "available", size=size, wanted_size=None)
            secondaries.follow(tx, share)
