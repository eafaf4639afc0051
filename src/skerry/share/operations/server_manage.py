from skerry.core.operations import operation, settle, step
from skerry.share import hosting
from skerry.share.located import server_of
from skerry.share.operations.steps import ServerJob, release_server
from skerry.share.statuses import SERVER_LIFECYCLE
from skerry.share.tables import SERVERS


@operation(
    "share.server.manage.v1",
    SERVER_LIFECYCLE,
    during="manage_starting",
    failed="manage_error",
    undo=release_server,
)
def manage_server(job: ServerJob) -> None:
    """Look before touching, so that a server that does not fit is left exactly as it was."""
    examine(job)
    take_over(job)
    start(job)
    settle(job, "active")


@step
def examine(job: ServerJob) -> None:
    server = job.current()
    found, _ = job.service.backend(server.backend).adopting().examine_server(server.identifier)
    with job.read() as (tx, server):
        network, _ = hosting.require_fit(job.service, tx, server, found)
    hosting.require_plugged(job.service, server.backend, found, network.id)


@step
def take_over(job: ServerJob) -> None:
    if (server := job.current()).is_built:
        return
    driver = job.service.backend(server.backend).adopting()
    found = driver.manage_server(server_of(server), server.identifier, server.driver_options)
    with job.write() as (tx, server):
        server = SERVERS.update(tx, server, details=found.details, is_built=True)
        hosting.recognise(job.service, tx, server, found)


@step
def start(job: ServerJob) -> None:
    """A released server does not run after a reboot."""
    hosting.bring_up(job.service, job.current())
