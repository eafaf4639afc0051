"""Putting a server away as an image, which frees its host, and bringing it back."""

from datetime import timedelta

from msgspec import structs

from skerry.compute import actions, guests, hardware, operations, placing, snapshots
from skerry.compute.actions import ComputeContext
from skerry.compute.disks import CDROM
from skerry.compute.service import ComputeService
from skerry.compute.tables import NEXT, SERVERS, Server, shape_of
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.image.tables import IMAGES


def shelve(ctx: ComputeContext, server_id: str, *, hard: bool) -> None:
    server = actions.ready_for(ctx, operations.shelve, server_id)
    name = f"{server.name[:247]}-shelved"
    image_id = snapshots.promise(ctx, server, name, {}).id if server.image_id else None
    actions.begin(ctx, operations.shelve, server, "shelve", hard=hard, image_id=image_id)


def offload(ctx: ComputeContext, server_id: str) -> None:
    server = actions.ready_for(ctx, operations.offload, server_id)
    _require_image(ctx.tx, server)
    actions.begin(ctx, operations.offload, server, "shelveOffload")


def offload_overdue(service: ComputeService) -> None:
    if (seconds := service.settings.shelved_offload_time) < 0:
        return

    def overdue(tx: Transaction) -> list[Server]:
        due = SERVERS.c.shelved_at <= tx.now - timedelta(seconds=seconds)
        return [each for each in SERVERS.all(tx, due, status="shelved") if _has_image(tx, each)]

    with service.db.read() as tx:
        if not overdue(tx):
            return
    with service.db.write() as tx:
        for server in overdue(tx):
            actions.hand_over(service, tx, operations.offload, server)


def unshelve(ctx: ComputeContext, server_id: str) -> None:
    server = actions.ready_for(ctx, operations.unshelve, server_id)
    if server.host is None:
        _require_image(ctx.tx, server)
        host = placing.best_host(ctx.service, ctx.tx, server)
        shape = hardware.on_host(_without_lost_cd(ctx.tx, server), ctx.service.hosts[host.name])
        source_id = server.shelved_image_id
        guests.add(ctx.tx, server, NEXT, host.name, source_id=source_id, **shape_of(shape))
    actions.begin(ctx, operations.unshelve, server, "unshelve")


def _without_lost_cd(tx: Transaction, server: Server) -> Server:
    """A CD is copied from its image again. The server's own data does not depend on that."""
    kept = [mapping for mapping in server.local_mappings if mapping.name != CDROM]
    if kept == server.local_mappings or IMAGES.first(tx, id=server.image_id, status="active"):
        return server
    if IMAGES.first(tx, id=server.image_id, status="deactivated"):
        raise Conflict(f"Image {server.image_id} is the server's CD, and has been deactivated.")
    return structs.replace(server, local_mappings=kept)


def _has_image(tx: Transaction, server: Server) -> bool:
    if not server.shelved_image_id:
        return not server.image_id  # One that boots from a volume needs none.
    return bool(IMAGES.first(tx, id=server.shelved_image_id, status="active"))


def _require_image(tx: Transaction, server: Server) -> None:
    if not _has_image(tx, server):
        image = f"Image {server.shelved_image_id}" if server.shelved_image_id else "An image"
        raise Conflict(f"{image} holds the server's disk, and has been deleted or deactivated.")
