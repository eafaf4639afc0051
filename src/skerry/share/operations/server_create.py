from skerry.core.operations import operation, step
from skerry.share import hosting
from skerry.share.located import server_of
from skerry.share.operations.steps import ServerJob, dismantle_server
from skerry.share.statuses import SERVER_LIFECYCLE


@operation(
    "share.server.create.v1",
    SERVER_LIFECYCLE,
    during="creating",
    failed="error",
    undo=dismantle_server,
)
def create_server(job: ServerJob) -> None:
    take_address(job)
    build(job)


@step
def take_address(job: ServerJob) -> None:
    with job.write() as (tx, server):
        hosting.allocate(job.service, tx, server)


@step
def build(job: ServerJob) -> None:
    with job.read() as (tx, server):
        interface = hosting.interface(job.service, tx, server)
        security_services = hosting.security_services(tx, server)
    hosting.connect(job.service, server)
    driver = job.service.backend(server.backend).usable()
    built = driver.create_server(server_of(server), interface, security_services)
    with job.write() as (tx, server):
        SERVER_LIFECYCLE.settle(tx, server, "active", details=built.details, is_built=True)
