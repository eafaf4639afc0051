from skerry.core.operations import ignore_failure, operation
from skerry.core.refusals import refusable
from skerry.share.operations.steps import ShareJob, discard_share, forget_share
from skerry.share.statuses import SHARE_LIFECYCLE


@operation("share.delete.v1", SHARE_LIFECYCLE, during="deleting", failed="error_deleting")
def delete_share(job: ShareJob) -> None:
    refusable(discard_share, job)
    forget_share(job)


@operation("share.force_delete.v1", SHARE_LIFECYCLE, during="deleting", failed="error_deleting")
def force_delete_share(job: ShareJob) -> None:
    ignore_failure(discard_share, job)
    forget_share(job)
