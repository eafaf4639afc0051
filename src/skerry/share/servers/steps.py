"""Steps that several verbs of share servers take, and waiting for a server to be built."""

from typing import Any

from skerry.core.errors import DriverError
from skerry.core.lifecycle import first_held
from skerry.core.operations import Job, step, stored_as, waiting_step
from skerry.core.service import require_no_dependents
from skerry.network.ports import bindings
from skerry.share.driver_values import driver_server
from skerry.share.jobs import GroupJob, ReplicaJob, ServerJob, ShareJob
from skerry.share.servers.network_deletion import finish_network_deletion
from skerry.share.servers.plug import unplug_server
from skerry.share.servers.security_services import leave_all
from skerry.share.service import ShareService
from skerry.share.tables import SERVER_LIFECYCLE, SERVERS


@waiting_step
def await_server(job: ShareJob | ReplicaJob | GroupJob) -> None:
    wait_for_server(job, job.current().share_server_id)


def wait_for_server(job: Job[ShareService, Any], server_id: str | None) -> None:
    """Wait until no operation works on a server, and raise if it is not active then."""
    job.wait_for(lambda tx: first_held([SERVERS.find(tx, server_id or "")]))
    with job.db.read() as tx:
        if (found := SERVERS.find(tx, server_id or "")) and found.status != "active":
            if found.is_built:
                problem = f"is {found.status}, and must be active"
            else:
                problem = "could not be built"
            raise DriverError(f"The share's server {problem}. {found.fault or ''}".strip())


@step
@stored_as("dismantle_server")
def destroy_server(job: ServerJob) -> None:
    """Delete a server on its back end, and only then free its addresses for another."""
    # When this undoes a create, shares may be waiting for the server, but none has data on it.
    server = require_no_dependents(job) if job.current().status == "deleting" else job.current()
    backend = job.service.backend(server.backend)
    if server.is_copy:
        backend.migrating_servers().discard_copy(driver_server(server))
    else:
        backend.usable().require_deletable(driver_server(server))
        leave_all(job)
        unplug_server(job.service, server)
        backend.usable().delete_server(driver_server(server))
    with job.write() as (tx, server):
        bindings.release(tx, server.id)
        SERVERS.update(tx, server, network_id=None, addresses=[], is_built=False)


@step
def release_server(job: ServerJob) -> None:
    """Unmanage a server on its back end. Its ports stay, since it still uses their addresses."""
    server = job.current()
    job.service.backend(server.backend).adopting().unmanage_server(driver_server(server))
    with job.write() as (tx, server):
        bindings.unbind_ports(tx, server.id)
        SERVERS.update(tx, server, network_id=None, addresses=[], is_built=False)


@step
def forget_server(job: ServerJob) -> None:
    """Remove a server's row, and its share network's if that was only waiting for it."""
    with job.write() as (tx, server):
        bindings.unbind_ports(tx, server.id)
        SERVER_LIFECYCLE.remove(tx, server)
        if server.share_network_id:
            finish_network_deletion(tx, server.share_network_id)
