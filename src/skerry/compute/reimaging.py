"""Requests that boot a server from another image: for good, or to repair it."""

from msgspec import field

from skerry.compute import actions, boot_disks, flavors, guests, operations, servers
from skerry.compute.actions import ComputeContext
from skerry.compute.tables import NEXT, RESCUE, SERVERS, Server
from skerry.core.errors import Invalid
from skerry.core.fields import Text, Unsupported, refuse_unsupported


class Rebuild(servers.Details, kw_only=True):
    image_ref: str = field(name="imageRef")
    metadata: servers.Metadata | None = None
    admin_password: Text | None = field(name="adminPass", default=None)
    personality: Unsupported = None
    preserve_ephemeral: Unsupported = None


def rebuild(ctx: ComputeContext, server_id: str, asked: Rebuild) -> tuple[Server, str]:
    """Return the server as it will be, and its new password."""
    refuse_unsupported(asked)
    server = actions.ready_for(ctx, operations.rebuild, server_id)
    changes = asked.changes()
    if asked.metadata is not None:
        servers.admit_metadata(ctx, server, asked.metadata)
        changes["metadata"] = asked.metadata
    if server.image_id:
        root = boot_disks.local_root(ctx, asked.image_ref, server.ram, server.disk)
        changes |= {"image_id": root.image_id, "image_properties": root.image_properties}
    elif flavors.id_in(asked.image_ref) != server.image_properties.get("image_id"):
        raise Invalid("A server that boots from a volume cannot be rebuilt with another image.")
    server = SERVERS.update(ctx.tx, server, **changes)
    password = asked.admin_password or servers.new_password()
    _add_stand_in(ctx, server, NEXT, password, source_id=server.image_id)
    return actions.begin(ctx, operations.rebuild, server, "rebuild"), password


def rescue(
    ctx: ComputeContext, server_id: str, image_ref: str | None, password: str | None, *, hard: bool
) -> str:
    """Return the rescue guest's password. By default its image is the server's own."""
    server = actions.ready_for(ctx, operations.rescue, server_id)
    if not (image_ref := image_ref or server.image_properties.get("image_id")):
        raise Invalid(f"Server {server.id} came from no image, so it needs a 'rescue_image_ref'.")
    root = boot_disks.local_root(ctx, image_ref, server.ram, 0)
    _add_stand_in(
        ctx,
        server,
        RESCUE,
        password := password or servers.new_password(),
        source_id=root.image_id,
        image_id=root.image_id,
        image_properties=root.image_properties,
        disk=root.size_gib,
        ephemeral=0,
        swap=0,
    )
    actions.begin(ctx, operations.rescue, server, "rescue", hard=hard)
    return password


def unrescue(ctx: ComputeContext, server_id: str) -> None:
    server = actions.ready_for(ctx, operations.unrescue, server_id)
    actions.begin(ctx, operations.unrescue, server, "unrescue")


def _add_stand_in(
    ctx: ComputeContext, server: Server, role: str, password: str, **differences: object
) -> None:
    host = actions.require_host(server)
    guests.add(ctx.tx, server, role, host, takes_room=False, admin_password=password, **differences)
