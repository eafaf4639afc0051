"""Shelving a server as an image, offloading it from its host, and unshelving it."""

from datetime import timedelta
from typing import Annotated

from msgspec import UNSET, UnsetType, structs

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body
from skerry.compute.guests import nvram
from skerry.compute.guests.lookup import find_guest
from skerry.compute.guests.records import add_guest
from skerry.compute.hardware.disks import CDROM
from skerry.compute.hardware.machine_types import pin_machine_type
from skerry.compute.scheduler.choose_host import choose_host
from skerry.compute.scheduler.zones import host_vetoes
from skerry.compute.servers.lifecycle import LIFECYCLE, start_action, start_operation
from skerry.compute.servers.lookup import get_ready_server, require_state
from skerry.compute.servers.shutdown import PowerOff, shut_down, wants_hard_shutdown
from skerry.compute.servers.snapshot import capture, create_queued_image, undo_capture
from skerry.compute.servers.steps import (
    current_action,
    finish,
    prepare_guest,
    promote_guest,
    restore_prior_state,
)
from skerry.compute.service import ComputeContext, ComputeService, ServerJob
from skerry.compute.tables import NEXT, SERVERS, Server, config_of
from skerry.core.database import Transaction
from skerry.core.errors import Conflict
from skerry.core.fields import Name
from skerry.core.operations import operation, step
from skerry.http.microversions import versioned
from skerry.image.images.delete import delete_captured_image
from skerry.image.tables import IMAGES
from skerry.placement.scheduler import require_zone


def shelve_server(ctx: ComputeContext, server_id: str, body: PowerOff | None) -> None:
    hard = wants_hard_shutdown(body)
    server = get_ready_server(ctx, shelve_server_operation, server_id)
    name = f"{server.name[:247]}-shelved"
    image_id = create_queued_image(ctx, server, name, {}).id if server.image_id else None
    start_action(ctx, shelve_server_operation, server, "shelve", hard=hard, image_id=image_id)


@operation("server.shelve.v1", LIFECYCLE, during="shelving", failed="error", undo=undo_capture)
def shelve_server_operation(job: ServerJob) -> None:
    shut_down(job)
    capture(job)
    finish(job, record_shelving(job))


@step
def record_shelving(job: ServerJob) -> str:
    """Store the shelved image's id, and return the state to end in.

    A server that boots from a volume is offloaded at once, because its host has no root disk to
    keep for it.
    """
    image_id = current_action(job).image_id
    with job.write() as (tx, server):
        SERVERS.update(tx, server, shelved_image_id=image_id, shelved_at=tx.now)
    stays = image_id and job.service.settings.shelved_offload_time != 0
    return "shelved" if stays else "shelved_offloaded"


def offload_server(ctx: ComputeContext, server_id: str) -> None:
    server = get_ready_server(ctx, offload_server_operation, server_id)
    _require_image(ctx.tx, server)
    start_action(ctx, offload_server_operation, server, "shelveOffload")


def offload_overdue_servers(service: ComputeService) -> None:
    """Offload the servers that have been shelved for `compute.shelved_offload_time`."""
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
            start_operation(service, tx, offload_server_operation, server)


@operation(
    "server.offload.v1",
    LIFECYCLE,
    during="shelving_offloading",
    failed="error",
    undo=restore_prior_state,
)
def offload_server_operation(job: ServerJob) -> None:
    finish(job, "shelved_offloaded")


class Unshelve(Body):
    availability_zone: Name | UnsetType | None = UNSET  # None unpins the server.
    host: Annotated[str | None, versioned(since=mv.UNSHELVE_TO_HOST)] = None


def unshelve_server(ctx: ComputeContext, server_id: str, body: Unshelve) -> None:
    server = get_ready_server(ctx, unshelve_server_operation, server_id)
    vetoes = host_vetoes(ctx, body.host)
    if body != Unshelve():
        server = _with_destination(ctx, server, body)
    if server.host is None:
        _require_image(ctx.tx, server)
        host = choose_host(ctx.service, ctx.tx, server, vetoes)
        wanted = _without_deleted_cdrom(ctx.tx, server)
        config = config_of(pin_machine_type(wanted, ctx.service.hosts[host.name]))
        add_guest(ctx.tx, server, NEXT, host.name, source_id=server.shelved_image_id, **config)
    start_action(ctx, unshelve_server_operation, server, "unshelve")


def _with_destination(ctx: ComputeContext, server: Server, body: Unshelve) -> Server:
    """Pin an offloaded server to the zone that the request names, which must have its host."""
    require_state(server, "shelved_offloaded")
    zone = server.asked_zone if body.availability_zone is UNSET else body.availability_zone
    zones = ctx.service.zones_by_host(ctx.tx)
    if body.availability_zone and zone:
        require_zone(zone, set(zones.values()))
    if body.host and zone not in (None, zones[body.host]):
        raise Conflict(f"The host {body.host} is not in the availability zone {zone}.")
    return SERVERS.update(ctx.tx, server, asked_zone=zone, zone=zone)


def _without_deleted_cdrom(tx: Transaction, server: Server) -> Server:
    """Drop the server's CD if its image was deleted. The server's data does not depend on it."""
    kept = [mapping for mapping in server.local_mappings if mapping.name != CDROM]
    if kept == server.local_mappings or IMAGES.first(tx, id=server.image_id, status="active"):
        return server
    if IMAGES.first(tx, id=server.image_id, status="deactivated"):
        raise Conflict(f"Image {server.image_id} is the server's CD, and has been deactivated.")
    return structs.replace(server, local_mappings=kept)


@operation(
    "server.unshelve.v1", LIFECYCLE, during="unshelving", failed="error", undo=restore_prior_state
)
def unshelve_server_operation(job: ServerJob) -> None:
    if was_offloaded(job):
        prepare_guest(job, NEXT)
        promote_guest(job, NEXT)
    finish(job, "active", _delete_shelved_image)


@step
def was_offloaded(job: ServerJob) -> bool:
    with job.read() as (tx, _):
        return find_guest(tx, job.id, NEXT) is not None


def _delete_shelved_image(job: ServerJob, tx: Transaction, server: Server) -> Server:
    nvram.delete(tx, server.id)
    if server.shelved_image_id:
        delete_captured_image(job.service.images, tx, server.shelved_image_id, server.id)
    return SERVERS.update(tx, server, shelved_image_id=None, shelved_at=None)


def _has_image(tx: Transaction, server: Server) -> bool:
    if not server.shelved_image_id:
        return not server.image_id  # A server that boots from a volume needs no image.
    return bool(IMAGES.first(tx, id=server.shelved_image_id, status="active"))


def _require_image(tx: Transaction, server: Server) -> None:
    if not _has_image(tx, server):
        image = f"Image {server.shelved_image_id}" if server.shelved_image_id else "An image"
        raise Conflict(f"{image} holds the server's disk, and has been deleted or deactivated.")
