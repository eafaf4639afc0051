"""Steps that several operations take."""

from skerry.compute import guests
from skerry.compute.service import ComputeService
from skerry.compute.tables import SERVERS, Server
from skerry.core.operations import Job, step
from skerry.network import bindings
from skerry.volume import attachments

ServerJob = Job[ComputeService, Server]


@step
def power_on(job: ServerJob) -> None:
    guests.power_on(job.service, job.current())


@step
def power_off(job: ServerJob) -> None:
    guests.power_off(job.service, job.current())


@step
def destroy(job: ServerJob) -> None:
    if (server := job.current()).host:
        guests.power_off(job.service, server)
        job.service.hypervisor(server.host).destroy(server.id)


@step
def release(job: ServerJob, *, terminated: bool) -> None:
    """Give back the ports, the volumes and the room on the host."""
    with job.write() as (tx, server):
        bindings.release(tx, server.id)
        for attachment, _ in attachments.of(tx, server.id):
            attachments.release(job.service.volumes, tx, attachment.id, terminated=terminated)
        SERVERS.update(tx, server, host=None)
