"""Resizes and cold migrations, which are the same journey, and the two ways that it ends."""

from msgspec import structs

from skerry.compute import (
    actions,
    boot_disks,
    flavors,
    guests,
    hardware,
    hardware_properties,
    operations,
    placing,
)
from skerry.compute.actions import ComputeContext
from skerry.compute.disks import SWAP
from skerry.compute.tables import MIGRATIONS, NEXT, PREVIOUS, SERVERS, Migration, Server, shape_of
from skerry.core import counters
from skerry.core.errors import Invalid, WrongStatus
from skerry.volume import attachments


def resize(
    ctx: ComputeContext,
    server_id: str,
    flavor_ref: flavors.Reference,
    disk_config: str | None = None,
    *,
    hard: bool,
) -> None:
    server = actions.ready_for(ctx, operations.resize, server_id)
    flavor = flavors.named_in_body(ctx.tx, ctx.caller, flavor_ref)
    if flavor.id == server.flavor_id:
        raise Invalid(f"Server {server.id} already has the flavor {flavor.name}.")
    wanted = structs.replace(
        server,
        flavor_id=flavor.id,
        ram=flavor.ram,
        vcpus=flavor.vcpus,
        disk=(flavor.disk or server.disk) if server.image_id else 0,
        ephemeral=flavor.ephemeral,
        swap=flavor.swap,
        hardware_specs=hardware_properties.of_flavor(flavor.extra_specs),
        # Ephemeral disks that were mapped keep their sizes, and swap follows the flavor.
        local_mappings=[
            each
            for each in server.local_mappings
            if each.name != SWAP or flavor.swap == server.swap
        ],
    )
    wanted = hardware.fitted(wanted, [each for each, _ in attachments.of(ctx.tx, server.id)])
    sizes = {"root": (server.disk, wanted.disk), "ephemeral": (server.ephemeral, wanted.ephemeral)}
    for name, (present, offered) in sizes.items():
        if offered < present:
            raise Invalid(
                f"A disk cannot shrink: the server's {name} disk has {present} GiB, "
                f"and that of {flavor.name} has {offered}."
            )
    boot_disks.require_ram(flavor.ram, server.image_properties)
    increase = counters.difference(SERVERS.charges(server), SERVERS.charges(wanted))
    ctx.service.quota.admit(ctx.tx, increase)
    server = SERVERS.update(ctx.tx, server, disk_config=disk_config or server.disk_config)
    _set_out(ctx, server, wanted, "resize", {}, hard=hard)


def migrate(ctx: ComputeContext, server_id: str, *, hard: bool) -> None:
    server = actions.ready_for(ctx, operations.resize, server_id)
    vetoes = {actions.require_host(server): "is where the server is"}
    _set_out(ctx, server, server, "migrate", vetoes, hard=hard)


def confirm(ctx: ComputeContext, server_id: str) -> None:
    server = actions.ready_for(ctx, operations.confirm_resize, server_id)
    actions.begin(ctx, operations.confirm_resize, server, "confirmResize")


def revert(ctx: ComputeContext, server_id: str) -> None:
    """It is also the way out for a server that crashed in its new flavor."""
    server = actions.ready_for(ctx, operations.revert_resize, server_id)
    unsettled = MIGRATIONS.first(ctx.tx, server_id=server.id, status="finished")
    if not (unsettled and guests.find(ctx.tx, server.id, PREVIOUS)):
        raise WrongStatus(f"Server {server.id} has no resize to revert.")
    actions.begin(ctx, operations.revert_resize, server, "revertResize")


def _set_out(
    ctx: ComputeContext,
    server: Server,
    wanted: Server,
    name: str,
    vetoes: dict[str, str],
    *,
    hard: bool,
) -> None:
    """The server holds room on both hosts, and the larger quota, until the journey ends."""
    tx, source = ctx.tx, actions.require_host(server)
    host = placing.best_host(ctx.service, tx, wanted, vetoes, prefer=source)
    guest = guests.add(tx, server, NEXT, host.name, **shape_of(wanted))
    server = actions.begin(ctx, operations.resize, guests.hold_quota(tx, server), name, hard=hard)
    migration = Migration(
        server_id=server.id,
        guest_id=guest.id,
        source=source,
        destination=host.name,
        was_running=server.runs,
    )
    MIGRATIONS.insert(tx, migration)
