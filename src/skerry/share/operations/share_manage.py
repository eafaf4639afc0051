from skerry.core.operations import operation, step
from skerry.share.located import store_exports
from skerry.share.operations.steps import ShareJob, place, record_access, release_share
from skerry.share.statuses import SHARE_LIFECYCLE


@operation(
    "share.manage.v1",
    SHARE_LIFECYCLE,
    during="manage_starting",
    failed="manage_error",
    undo=release_share,
)
def manage_share(job: ShareJob) -> None:
    """The data is there already, so it is counted even beyond quota and capacity."""
    take_over(job)


@step
def take_over(job: ShareJob) -> None:
    at, share = place(job), job.current()
    path, options = share.managed_from or "", share.driver_options
    served = at.backend.adopting().manage_existing(at.share, path, options, at.server)
    with job.write() as (tx, share):
        store_exports(tx, share.instance_id, served.export_paths)
        record_access(tx, share, served.access)
        SHARE_LIFECYCLE.settle(tx, share, "available", size=served.size_gib)
