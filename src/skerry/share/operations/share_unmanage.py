from skerry.core.operations import operation
from skerry.core.refusals import refusable
from skerry.share.operations.steps import ShareJob, forget_share, release_share
from skerry.share.statuses import SHARE_LIFECYCLE


@operation(
    "share.unmanage.v1", SHARE_LIFECYCLE, during="unmanage_starting", failed="unmanage_error"
)
def unmanage_share(job: ShareJob) -> None:
    refusable(release_share, job)
    forget_share(job)
