"""Reconciling a server's row with a guest that stopped with no request.

A guest that halted or crashed is cleaned up, and one that lost its machine is started again.
"""

from skerry.compute.drivers.protocol import Power
from skerry.compute.guests.power import power_on_guest, power_state, should_have_process
from skerry.compute.servers.lifecycle import LIFECYCLE, start_operation
from skerry.compute.servers.shutdown import power_off
from skerry.compute.service import ComputeService, ServerJob
from skerry.compute.tables import FORCED_DOWN_HOSTS, SERVERS, Guest, Server
from skerry.core.errors import SkerryError, Unavailable
from skerry.core.operations import operation, step
from skerry.volume.attachments.lookup import attached_volumes

_FAULTS = {
    Power.FAILED: "The guest crashed: the hypervisor could not go on with it.",
    Power.OFF: "The guest's process ended unexpectedly.",
}


def sync_power_state(
    service: ComputeService, server: Server, guest: Guest, unrecovered: set[str]
) -> None:
    """Recover a server that start-up could not, and otherwise see whether its guest has exited."""
    if server.id in unrecovered:
        power_state(service, guest)  # This raises for as long as the guest does not answer.
        if recover_server(service, server, guest):
            unrecovered.discard(server.id)
    else:
        service.hypervisor(guest.host).maintain(guest.id)
        check_for_exit(service, server, guest, Power.HALTED, Power.FAILED, Power.OFF)


def recover_server(service: ComputeService, seen: Server, guest: Guest) -> bool:
    """After Skerry has started, bring a guest back to the state that its server's row has.

    `seen` is the row as it was before the server's lock was taken. Return False if this must be
    tried again later, because a volume's node is not up yet or the host is forced down.
    """
    with service.engine.locks.hold(seen.id):
        with service.db.read() as tx:
            server, volumes = SERVERS.find(tx, seen.id), attached_volumes(tx, seen.id)
            if FORCED_DOWN_HOSTS.find(tx, guest.host):  # The server may be evacuated at any moment.
                return False
        try:
            if server and server.host == seen.host:
                _restore_power_state(service, server, guest)
        except (SkerryError, OSError) as error:
            is_local = (service.volumes.pools.is_own(each.pool or "") for _, each in volumes)
            if isinstance(error, Unavailable) and not all(is_local):
                return False
            _start_clean_up(
                service, server or seen, f"The guest could not be started again. {error}"
            )
    return True


def _restore_power_state(service: ComputeService, server: Server, guest: Guest) -> None:
    if server.status in ("migrating", "evacuating"):  # Its operation knows which guest may run.
        return
    if server.runs:  # Skerry may have died while it had paused the guest to copy a volume.
        service.hypervisor(guest.host).unpause(guest.id)
    if server.operation_id or not should_have_process(server):
        return
    if server.runs:
        power_on_guest(service, guest)
    elif power_state(service, guest) is Power.OFF:  # It was paused, and its memory is lost.
        _start_clean_up(service, server, None)


def check_for_exit(service: ComputeService, server: Server, guest: Guest, *exits: Power) -> None:
    """Clean up after a guest that should be on, if it is in one of these power states."""
    if server.operation_id or not should_have_process(server):
        return
    if (power := power_state(service, guest)) in exits:
        _start_clean_up(service, server, _FAULTS.get(power))


def _start_clean_up(service: ComputeService, server: Server, fault: str | None) -> None:
    """Start the operation, unless a request has changed the server since its row was read."""
    with service.db.write() as tx:
        if SERVERS.find(tx, server.id) == server and not server.operation_id:
            start_operation(service, tx, clean_up_server_operation, server, fault=fault, runs=False)


@operation("server.clear_up.v1", LIFECYCLE, during="clearing_up", failed="error")
def clean_up_server_operation(job: ServerJob) -> None:
    """Clean up after a guest that has powered itself off or, if the row has a fault, crashed."""
    power_off(job)
    record_end(job)


@step
def record_end(job: ServerJob) -> None:
    with job.write() as (tx, server):
        if server.fault:
            LIFECYCLE.fail(tx, server, "error", server.fault)
        else:
            # A rescue or a resize stays open until the owner ends it.
            is_open = server.state in ("rescued", "resized")
            LIFECYCLE.settle(tx, server, server.state if is_open else "stopped")
