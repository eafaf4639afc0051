"""Evacuation: rebuilding a server on another host, because its own is down.

It keeps its ports and its volumes. Its local disks are made anew from its image.
"""

from typing import Annotated

from msgspec import field

from skerry.cluster.tables import NODES
from skerry.compute import microversions as mv
from skerry.compute.api_common import Body
from skerry.compute.guests.delete import delete_guests
from skerry.compute.guests.fencing import fence_guest, require_silent
from skerry.compute.guests.leftovers import connections_of, forget_connections
from skerry.compute.guests.lookup import get_guest, guests_of
from skerry.compute.guests.power import power_off_guests
from skerry.compute.guests.records import add_guest, make_main_guest
from skerry.compute.hardware.properties import devices_of
from skerry.compute.migrations.records import add_migration, latest_migration
from skerry.compute.scheduler.moves import choose_destination
from skerry.compute.scheduler.zones import host_vetoes
from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.live_migrate import is_forced
from skerry.compute.servers.lookup import require_host, require_no_shares
from skerry.compute.servers.password import generate_password
from skerry.compute.servers.steps import finish, prepare_guest, promote_guest, restore_prior_state
from skerry.compute.service import ComputeContext, ServerJob
from skerry.compute.tables import (
    EVACUATION,
    FORCED_DOWN_HOSTS,
    GUESTS,
    MAIN,
    NEXT,
    SERVERS,
    STALE,
    Server,
)
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, Invalid, NotFound, WrongStatus
from skerry.core.fields import Flag, Name, Text, boolean
from skerry.core.operations import operation, step
from skerry.http.microversions import Version, versioned
from skerry.volume.attachments.lookup import attached_volumes
from skerry.volume.disks import locate_disk


class Evacuation(Body):
    host: Name | None = None
    on_shared_storage: Annotated[Flag | None, versioned(until=mv.NO_SHARED_STORAGE_FLAG)] = field(
        name="onSharedStorage", default=None
    )
    admin_password: Text | None = field(name="adminPass", default=None)
    force: Annotated[
        Flag | None, versioned(since=mv.FORCE_EVACUATION, until=mv.NO_FORCED_MOVES)
    ] = None


def evacuate_server(ctx: ComputeContext, server_id: str, body: Evacuation, version: Version) -> str:
    """Admit an evacuation, and return the password that the new guest is given."""
    service, tx, server = ctx.service, ctx.tx, ctx.owned(SERVERS, server_id)
    if version < mv.NO_SHARED_STORAGE_FLAG and boolean(body.on_shared_storage, "onSharedStorage"):
        raise Invalid("No two hosts share their guests' files, so 'onSharedStorage' must be false.")
    forced = is_forced(body.host, body.force, by_default=version < mv.FORCE_EVACUATION)
    if body.host and body.host not in service.hosts:
        raise NotFound(f"There is no compute host '{body.host}'.")
    if body.host and body.host == server.host:
        raise Invalid(f"Server {server.id} is on the host {body.host} already.")
    LIFECYCLE.require(server, evacuate_server_operation.during)
    _require_host_off(ctx, require_host(server))
    require_no_shares(tx, server)
    _require_data_survives(ctx, server)
    host = choose_destination(service, tx, server, host_vetoes(ctx, body.host), forced=forced)
    password = body.admin_password or generate_password()
    own = {"admin_password": password, "connections": connections_of(tx, server.id)}
    guest = add_guest(tx, server, NEXT, host, source_id=server.image_id, **own)
    runs = server.state != "stopped" and version < mv.EVACUATE_STOPPED
    add_migration(ctx, server, EVACUATION, "pre-migrating", guest, runs=runs)
    start_action(ctx, evacuate_server_operation, server, "evacuate")
    return password


def _require_host_off(ctx: ComputeContext, name: str) -> None:
    """Silence proves nothing, since guests outlive Skerry and a node may only be cut off."""
    host = ctx.service.hosts[name]
    if host.is_gone or FORCED_DOWN_HOSTS.find(ctx.tx, name):
        return
    if not ctx.service.cluster.is_down(host.node):
        raise Invalid(f"The host {name} is up. Migrate the server instead.")
    if not NODES.get(ctx.tx, host.node).halted:
        raise Conflict(
            f"The node {host.node} does not answer, but its guests may still run. Switch its "
            f"machine off, and say so with `openstack compute service set --down {name} "
            "nova-compute`."
        )


def _require_data_survives(ctx: ComputeContext, server: Server) -> None:
    if devices_of(server).tpm:
        raise Conflict(f"Server {server.id} has a TPM, whose keys an evacuation would lose.")
    for attachment, volume in attached_volumes(ctx.tx, server.id):
        if attachment.operation_id:
            raise WrongStatus(f"Volume {volume.id} of this server is {attachment.status}.")
        if (backend := locate_disk(ctx.service.volumes, volume).backend).is_gone:
            raise Conflict(f"Volume {volume.id} of this server was lost with its node.")
        if backend.outage:
            raise Conflict(f"Volume {volume.id} of this server cannot be used. {backend.outage}")


@step
def is_source_away(job: ServerJob) -> bool:
    """Whether the former guest still exists, on a node that cannot start it again."""
    with job.read() as (tx, server):
        former = GUESTS.first(tx, GUESTS.c.role != STALE, id=server.interrupted_guest_id)
    return bool(former and job.service.cluster.is_down(job.service.node_of(former)))


@step
def leave_on_source(job: ServerJob) -> None:
    """Keep the former guest's disks. Once it has been fenced, the server can only be in error."""
    with job.read() as (tx, server):
        has_moved = get_guest(tx, job.id, MAIN).id != server.interrupted_guest_id
    if has_moved:
        power_off_guests(job.service, job.id)
    with job.write() as (tx, server):
        former = GUESTS.get(tx, server.interrupted_guest_id or "")
        server = make_main_guest(job.service, tx, server, former)
        state = "error" if former.evacuated else server.interrupted_state
        SERVERS.update(tx, server, recovered_state=state, runs=state == "active")
        others = [guest for guest in guests_of(tx, job.id) if guest.id != former.id]
    delete_guests(job, others)


def _undo(job: ServerJob) -> None:
    if is_source_away(job):
        leave_on_source(job)
    else:
        restore_prior_state(job)


@operation("server.evacuate.v1", LIFECYCLE, during="evacuating", failed="error", undo=_undo)
def evacuate_server_operation(job: ServerJob) -> None:
    prepare_guest(job, NEXT)
    stop_source(job)
    promote_guest(job, NEXT)
    finish(job, wanted_state(job), _at_commit)


@step
def stop_source(job: ServerJob) -> None:
    """Cut the former guest's power if its node answers, and otherwise fence it."""
    service = job.service
    with job.read() as (tx, _):
        main, stale = get_guest(tx, job.id, MAIN), GUESTS.all(tx, server_id=job.id, role=STALE)
    delete_guests(job, stale)  # The target of a live migration would keep a connection open.
    if service.cluster.is_down(service.node_of(main)) or service.hosts[main.host].is_gone:
        require_silent(service, job.id)
        fence_guest(job)
    else:
        power_off_guests(service, job.id)


@step
def wanted_state(job: ServerJob) -> str:
    with job.read() as (tx, _):
        return "active" if latest_migration(tx, job.id).was_running else "stopped"


def _at_commit(job: ServerJob, tx: Transaction, server: Server) -> Server:
    forget_connections(tx, server.id)
    return server
