from skerry.core.operations import ignore_failure, operation
from skerry.core.refusals import refusable
from skerry.share.operations.steps import ServerJob, forget_server, release_server
from skerry.share.statuses import SERVER_LIFECYCLE


@operation(
    "share.server.unmanage.v1",
    SERVER_LIFECYCLE,
    during="unmanage_starting",
    failed="unmanage_error",
)
def unmanage_server(job: ServerJob) -> None:
    refusable(release_server, job)
    forget_server(job)


@operation(
    "share.server.force_unmanage.v1",
    SERVER_LIFECYCLE,
    during="unmanage_starting",
    failed="unmanage_error",
)
def force_unmanage_server(job: ServerJob) -> None:
    ignore_failure(release_server, job)
    forget_server(job)
