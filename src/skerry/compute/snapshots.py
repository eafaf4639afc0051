"""Images of a server's root disk."""

from skerry.compute import actions, operations, servers
from skerry.compute.actions import ComputeContext
from skerry.compute.tables import SERVERS, Server
from skerry.image import images
from skerry.image.tables import Image

# What describes one image or one volume, and is not handed down to an image made from it.
_NOT_INHERITED = frozenset(
    [
        "image_id",
        "image_name",
        "checksum",
        "container_format",
        "disk_format",
        "min_disk",
        "min_ram",
        "size",
        "image_type",
        "backup_type",
        "instance_uuid",
        "user_id",
        "base_image_ref",
    ]
)


def snapshot(ctx: ComputeContext, server_id: str, name: str, metadata: servers.Metadata) -> Image:
    """A lock does not keep a server from being copied."""
    server = actions.require_ready(ctx, operations.snapshot, ctx.owned(SERVERS, server_id))
    image = promise(ctx, server, name, metadata)
    actions.begin(ctx, operations.snapshot, server, "createImage", image_id=image.id)
    return image


def backup(
    ctx: ComputeContext,
    server_id: str,
    name: str,
    metadata: servers.Metadata,
    backup_type: str,
    rotation: int,
) -> Image:
    """Afterwards only the newest `rotation` backups of this type are left."""
    server = actions.require_ready(ctx, operations.backup, ctx.owned(SERVERS, server_id))
    image = promise(ctx, server, name, metadata | {"backup_type": backup_type}, "backup")
    actions.begin(
        ctx, operations.backup, server, "createBackup", image_id=image.id, rotation=rotation
    )
    return image


def promise(
    ctx: ComputeContext, server: Server, name: str, metadata: dict[str, str], kind: str = "snapshot"
) -> Image:
    """Store an image of the server's project, whose data an operation will supply."""
    servers.admit_metadata(ctx, server, metadata)
    inherited = server.image_properties
    origin = {
        "image_type": kind,
        "instance_uuid": server.id,
        "user_id": ctx.caller.user_id,
        "base_image_ref": inherited.get("image_id", ""),
    }
    min_ram = inherited.get("min_ram", "")
    new = images.NewImage(
        name=name,
        owner=server.project_id,
        visibility="private",
        container_format="bare",
        min_disk=server.disk,
        min_ram=int(min_ram) if min_ram.isdecimal() else 0,
    )
    kept = {key: value for key, value in inherited.items() if key not in _NOT_INHERITED}
    return images.create(ctx.on(ctx.service.images), new, kept | metadata | origin)
