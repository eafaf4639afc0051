from skerry.core.operations import operation, step
from skerry.core.refusals import refusable
from skerry.share import departures
from skerry.share.operations.steps import ServerJob, dismantle_server, forget_server
from skerry.share.statuses import SERVER_LIFECYCLE


@step
def keep_network(job: ServerJob) -> None:
    with job.write() as (tx, server):
        departures.call_off(tx, server)


@operation(
    "share.server.delete.v1", SERVER_LIFECYCLE, during="deleting", failed="error", undo=keep_network
)
def delete_server(job: ServerJob) -> None:
    refusable(dismantle_server, job, departures.call_off)
    forget_server(job)
