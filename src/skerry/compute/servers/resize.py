"""Resizing a server to another flavor, and confirming or reverting that.

A cold migration is a resize that keeps the flavor, and is confirmed or reverted in the same way.
"""

from msgspec import field, structs

from skerry.compute.flavors.image_requirements import require_min_ram
from skerry.compute.flavors.lookup import Reference, get_requested_flavor, id_from_reference
from skerry.compute.guests.lookup import find_guest
from skerry.compute.guests.records import add_guest, update_spare_quota
from skerry.compute.hardware.disks import SWAP
from skerry.compute.hardware.properties import read_extra_specs
from skerry.compute.hardware.validation import validate_hardware
from skerry.compute.migrations.records import add_migration, latest_migration
from skerry.compute.scheduler.choose_host import choose_host
from skerry.compute.servers.lifecycle import LIFECYCLE, start_action
from skerry.compute.servers.lookup import get_ready_server, require_host
from skerry.compute.servers.shutdown import PowerOff, shut_down, wants_hard_shutdown
from skerry.compute.servers.steps import finish, prepare_guest, promote_guest, restore_prior_state
from skerry.compute.servers.update import DiskConfig
from skerry.compute.service import ComputeContext, ServerJob
from skerry.compute.tables import (
    COLD,
    MIGRATIONS,
    NEXT,
    PREVIOUS,
    RESIZE,
    SERVERS,
    Flavor,
    Server,
    config_of,
)
from skerry.core import counters
from skerry.core.errors import Invalid, WrongStatus
from skerry.core.operations import operation, step
from skerry.volume.attachments.lookup import attached_volumes


class Resize(PowerOff, kw_only=True):
    flavor_ref: Reference | None = field(name="flavorRef", default=None)
    flavor_id: Reference | None = None
    disk_config: DiskConfig | None = field(name="OS-DCF:diskConfig", default=None)


def resize_server(ctx: ComputeContext, server_id: str, body: Resize) -> None:
    flavor_id = _requested_flavor_id(body)
    hard = wants_hard_shutdown(body)
    server = get_ready_server(ctx, resize_server_operation, server_id)
    flavor = get_requested_flavor(ctx.tx, ctx.caller, flavor_id)
    if flavor.id == server.flavor_id:
        raise Invalid(f"Server {server.id} already has the flavor {flavor.name}.")
    wanted = _with_flavor(ctx, server, flavor)
    increase = counters.difference(SERVERS.charges(server), SERVERS.charges(wanted))
    ctx.service.quota.admit(ctx.tx, increase)
    server = SERVERS.update(ctx.tx, server, disk_config=body.disk_config or server.disk_config)
    start_migration(ctx, server, wanted, "resize", {}, hard=hard)


def _requested_flavor_id(body: Resize) -> str:
    references = (body.flavor_ref, body.flavor_id)
    named = {id_from_reference(each) for each in references if each is not None}
    if len(named) != 1 or "" in named:
        raise Invalid("A resize names one flavor, in 'flavorRef' or in 'flavor_id'.")
    return named.pop()


def _with_flavor(ctx: ComputeContext, server: Server, flavor: Flavor) -> Server:
    """Return the server as it would be with this flavor, or refuse a flavor that it cannot have."""
    wanted = structs.replace(
        server,
        flavor_id=flavor.id,
        flavor=flavor.for_server(),
        ram=flavor.ram,
        vcpus=flavor.vcpus,
        disk=(flavor.disk or server.disk) if server.image_id else 0,
        ephemeral=flavor.ephemeral,
        swap=flavor.swap,
        hardware_specs=read_extra_specs(flavor.extra_specs),
        # Ephemeral disks that were mapped keep their sizes, and swap follows the flavor.
        local_mappings=[
            each
            for each in server.local_mappings
            if each.name != SWAP or flavor.swap == server.swap
        ],
    )
    wanted = validate_hardware(wanted, [each for each, _ in attached_volumes(ctx.tx, server.id)])
    sizes = {"root": (server.disk, wanted.disk), "ephemeral": (server.ephemeral, wanted.ephemeral)}
    for name, (present, offered) in sizes.items():
        if offered < present:
            raise Invalid(
                f"A disk cannot shrink: the server's {name} disk has {present} GiB, "
                f"and that of {flavor.name} has {offered}."
            )
    require_min_ram(flavor.ram, server.image_properties)
    return wanted


def start_migration(
    ctx: ComputeContext,
    server: Server,
    wanted: Server,
    name: str,
    vetoes: dict[str, str],
    *,
    hard: bool,
) -> None:
    """Choose a host for the server as it is `wanted`, and start moving it there.

    Until the move is confirmed or reverted, the server takes capacity on both hosts, and quota for
    the larger of the two flavors.
    """
    tx, source = ctx.tx, require_host(server)
    host = choose_host(ctx.service, tx, wanted, vetoes, prefer=source)
    guest = add_guest(tx, server, NEXT, host.name, **config_of(wanted))
    server = update_spare_quota(tx, server)
    server = start_action(ctx, resize_server_operation, server, name, hard=hard)
    kind = RESIZE if name == "resize" else COLD
    add_migration(ctx, server, kind, "migrating", guest, runs=server.runs)


@operation(
    "server.resize.v1",
    LIFECYCLE,
    during="resize_migrating",
    failed="error",
    undo=restore_prior_state,
)
def resize_server_operation(job: ServerJob) -> None:
    """Move to another flavor, another host, or both. The old guest is kept for a revert."""
    shut_down(job)
    prepare_guest(job, NEXT, copying=True)
    promote_guest(job, NEXT)
    finish(job, "resized")


def confirm_resize(ctx: ComputeContext, server_id: str) -> None:
    server = get_ready_server(ctx, confirm_resize_operation, server_id)
    start_action(ctx, confirm_resize_operation, server, "confirmResize")


@operation(
    "server.confirm_resize.v1",
    LIFECYCLE,
    during="resize_confirming",
    failed="error",
    undo=restore_prior_state,
)
def confirm_resize_operation(job: ServerJob) -> None:
    finish(job, "active" if is_running(job) else "stopped")


@step
def is_running(job: ServerJob) -> bool:
    return job.current().runs


def revert_resize(ctx: ComputeContext, server_id: str) -> None:
    """Admit a revert. It is also allowed for a server that crashed in its new flavor."""
    server = get_ready_server(ctx, revert_resize_operation, server_id)
    unsettled = MIGRATIONS.first(ctx.tx, server_id=server.id, status="finished")
    if not (unsettled and find_guest(ctx.tx, server.id, PREVIOUS)):
        raise WrongStatus(f"Server {server.id} has no resize to revert.")
    start_action(ctx, revert_resize_operation, server, "revertResize")


@operation(
    "server.revert_resize.v1",
    LIFECYCLE,
    during="resize_reverting",
    failed="error",
    undo=restore_prior_state,
)
def revert_resize_operation(job: ServerJob) -> None:
    shut_down(job)
    promote_guest(job, PREVIOUS)
    finish(job, state_before_resize(job))


@step
def state_before_resize(job: ServerJob) -> str:
    with job.read() as (tx, _):
        return "active" if latest_migration(tx, job.id).was_running else "stopped"
