import base64
from typing import Annotated

from msgspec import Meta, Struct, field, structs

from skerry.compute import boot_disks, boot_ports, guests, operations, placing
from skerry.compute.boot_disks import MAX_MAPPINGS, DiskMapping
from skerry.compute.boot_ports import MAX_NICS, Nic
from skerry.compute.service import ComputeService
from skerry.compute.tables import FLAVORS, SERVERS, Server
from skerry.core.context import Context
from skerry.core.errors import Invalid, NoValidHost, WrongStatus, as_invalid
from skerry.core.fields import Metadata, Name, Unsupported, refuse_unsupported
from skerry.placement.choice import require_zone


class NewServer(Struct):
    name: Name
    flavor_ref: str | int = field(name="flavorRef")
    image_ref: str | None = field(name="imageRef", default=None)
    block_device_mapping_v2: Annotated[list[DiskMapping], Meta(max_length=MAX_MAPPINGS)] = []
    networks: Annotated[list[Nic], Meta(max_length=MAX_NICS)] | None = None
    availability_zone: str | None = None
    metadata: Metadata | None = None
    user_data: Annotated[bytes, Meta(max_length=49151)] | None = None  # 65535 in base64.
    min_count: int = 1
    max_count: int = 1
    block_device_mapping: Unsupported = None
    key_name: Unsupported = None
    personality: Unsupported = None
    security_groups: Unsupported = None


def create(ctx: Context[ComputeService], new: NewServer) -> Server:
    service, tx, caller = ctx.service, ctx.tx, ctx.caller
    refuse_unsupported(new)
    if (new.min_count, new.max_count) != (1, 1):
        raise Invalid("This cloud creates one server at a time: both counts must be 1.")
    if new.availability_zone:
        require_zone(new.availability_zone, service.zones)
    with as_invalid():
        flavor = FLAVORS.get(tx, _id_in(new.flavor_ref))
    mappings = new.block_device_mapping_v2
    image_id = boot_disks.root_image_id(ctx, _id_in(new.image_ref or ""), mappings, flavor)
    server = Server(
        project_id=caller.project_id,
        user_id=caller.user_id,
        status="building",
        name=new.name,
        metadata=new.metadata or {},
        user_data=base64.b64encode(new.user_data).decode() if new.user_data else None,
        flavor_id=flavor.id,
        ram=flavor.ram,
        vcpus=flavor.vcpus,
        disk=flavor.disk if image_id else 0,
        image_id=image_id,
        zone=new.availability_zone,
    )
    service.quota.admit(tx, SERVERS.charges(server))
    try:
        host = placing.best_host(service, tx, server)
    except NoValidHost as error:
        return service.engine.refuse(tx, operations.create, server, str(error))
    server = structs.replace(server, host=host.name, zone=host.zone)
    boot_disks.reserve_volumes(ctx, server, mappings)
    boot_ports.bind(ctx, server, new.networks)
    return service.engine.create(tx, operations.create, server)


def stop(ctx: Context[ComputeService], server_id: str) -> None:
    server = _placed(ctx, server_id)
    ctx.service.engine.start(
        ctx.tx,
        operations.stop,
        server,
        interrupted_state=server.state,
        shutdown_deadline=guests.shutdown_deadline(ctx.service),
    )


def start(ctx: Context[ComputeService], server_id: str) -> None:
    server = _placed(ctx, server_id)
    ctx.service.engine.start(ctx.tx, operations.start, server, interrupted_state=server.state)


def delete(ctx: Context[ComputeService], server_id: str) -> None:
    server = ctx.owned(SERVERS, server_id)
    if server.status != "deleting":
        ctx.service.engine.start(ctx.tx, operations.delete, server, interrupted_state=server.state)


def console_output(ctx: Context[ComputeService], server_id: str, lines: int | None) -> str:
    server = _placed(ctx, server_id)
    output = ctx.service.hypervisor(server.host).console(server.id).decode(errors="replace")
    if lines is None or lines < 0:
        return output
    return "".join(output.splitlines(keepends=True)[-lines:] if lines else ())


def _placed(ctx: Context[ComputeService], server_id: str) -> Server:
    server = ctx.owned(SERVERS, server_id)
    if server.host is None:
        raise WrongStatus(f"Server {server.id} was never built, so it can only be deleted.")
    ctx.service.hypervisor(server.host)
    return server


def _id_in(reference: str | int) -> str:
    """Nova takes a flavor's or an image's URL in place of its id."""
    return str(reference).rpartition("/")[2]
