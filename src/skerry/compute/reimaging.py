"""Requests that boot a server from another image: for good, or to repair it."""

from collections.abc import Sequence

from msgspec import field, structs

from skerry.compute import (
    actions,
    boot_disks,
    disks,
    flavors,
    guests,
    hardware,
    hardware_properties,
    operations,
    servers,
)
from skerry.compute.actions import ComputeContext
from skerry.compute.boot_disks import Root
from skerry.compute.disks import CDROM, ROOT
from skerry.compute.tables import NEXT, RESCUE, SERVERS, LocalMapping, Server, shape_of
from skerry.core.errors import Invalid
from skerry.core.fields import Text, Unsupported, refuse_unsupported
from skerry.image import images
from skerry.volume import attachments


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
    images.require_open_to(ctx, server, flavors.id_in(asked.image_ref))
    changes = asked.changes()
    if asked.metadata is not None:
        servers.admit_metadata(ctx, server, asked.metadata)
        changes["metadata"] = asked.metadata
    changes |= shape_of(_rebuilt(ctx, server, flavors.id_in(asked.image_ref)))
    server = SERVERS.update(ctx.tx, server, **changes)
    password = asked.admin_password or servers.new_password()
    _add_stand_in(ctx, server, NEXT, password, source_id=server.image_id)
    return actions.begin(ctx, operations.rebuild, server, "rebuild"), password


def rescue(
    ctx: ComputeContext, server_id: str, image_ref: str | None, password: str | None, *, hard: bool
) -> str:
    """Return the rescue guest's password. By default its image is the server's own."""
    server = actions.ready_for(ctx, operations.rescue, server_id)
    images.require_open_to(ctx, server, flavors.id_in(image_ref or ""))
    if not (image_ref := image_ref or server.image_properties.get("image_id")):
        raise Invalid(f"Server {server.id} came from no image, so it needs a 'rescue_image_ref'.")
    root = boot_disks.local_root(ctx, image_ref, server.ram, 0)
    bare = structs.replace(
        server, disk=root.size_gib, ephemeral=0, swap=0, local_mappings=root.local_mappings()
    )
    rescued = [each for each in disks.local(server).values() if each.name != CDROM]
    shape = shape_of(_booting(ctx, bare, root, rescued))
    password = password or servers.new_password()
    _add_stand_in(ctx, server, RESCUE, password, source_id=root.image_id, **shape)
    actions.begin(ctx, operations.rescue, server, "rescue", hard=hard)
    return password


def unrescue(ctx: ComputeContext, server_id: str) -> None:
    server = actions.ready_for(ctx, operations.unrescue, server_id)
    actions.begin(ctx, operations.unrescue, server, "unrescue")


def _rebuilt(ctx: ComputeContext, server: Server, image_id: str) -> Server:
    """A root volume keeps its data, and its image metadata is read again for the hardware."""
    same_image = image_id == server.image_properties.get("image_id")
    if not server.image_id:
        if not same_image:
            raise Invalid("A server that boots from a volume cannot be rebuilt with another image.")
        volume = hardware.root_volume(ctx.tx, server.id)
        properties = volume.image_metadata | {"image_id": image_id}
        return _booting(ctx, server, Root(None, 0, properties, is_iso=False))
    root = boot_disks.local_root(ctx, image_id, server.ram, server.disk)
    mapped = {mapping.name: mapping for mapping in server.local_mappings}
    if same_image and mapped.keys() & {ROOT, CDROM}:  # A mapping may overrule the image's format.
        root = root._replace(is_iso=CDROM in mapped)
    earlier = mapped.get(CDROM if root.is_iso else ROOT)
    blank = [mapping for name, mapping in mapped.items() if name not in (ROOT, CDROM)]
    mappings = [*root.local_mappings(earlier.bus if earlier else None), *blank]
    return _booting(ctx, structs.replace(server, local_mappings=mappings), root)


def _booting(
    ctx: ComputeContext, server: Server, root: Root, other_disks: Sequence[LocalMapping] = ()
) -> Server:
    """Return the server with the hardware that another image asks for, if its host has that."""
    config_drive = hardware.devices_of(server).config_drive
    server = structs.replace(
        server,
        image_id=root.image_id,
        image_properties=root.image_properties,
        hardware_properties=hardware_properties.of_image(
            root.image_properties, server.hardware_specs, config_drive=config_drive
        ),
    )
    attached = [attachment for attachment, _ in attachments.of(ctx.tx, server.id)]
    host = ctx.service.hosts[actions.require_host(server)]
    return hardware.on_host(hardware.fitted(server, attached, other_disks), host)


def _add_stand_in(
    ctx: ComputeContext, server: Server, role: str, password: str, **differences: object
) -> None:
    host = actions.require_host(server)
    guests.add(ctx.tx, server, role, host, takes_room=False, admin_password=password, **differences)
