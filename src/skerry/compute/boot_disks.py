"""The disks that a request for a server asks for."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from skerry.compute import flavors, hardware
from skerry.compute.actions import ComputeContext
from skerry.compute.tables import Flavor, Server
from skerry.core.context import Context
from skerry.core.errors import Invalid, as_invalid
from skerry.core.fields import GIB, Count, Flag, Json, boolean
from skerry.image import images
from skerry.image.tables import Image
from skerry.volume import attachments, creating
from skerry.volume.tables import VOLUMES, Attachment, Volume


class DiskMapping(Struct):
    source_type: Literal["volume", "image", "snapshot", "blank"]
    destination_type: Literal["volume", "local"] | None = None
    uuid: str | None = None
    boot_index: int | None = None
    volume_size: Count | None = None
    volume_type: str | None = None
    delete_on_termination: Flag = False

    @property
    def is_local(self) -> bool:
        by_default = "local" if self.source_type in ("image", "blank") else "volume"
        return (self.destination_type or by_default) == "local"


class Root(NamedTuple):
    """What a server boots from."""

    image_id: str | None  # Of a local disk.
    size_gib: int  # Likewise.
    image_properties: dict[str, str]


def local_root(ctx: ComputeContext, image_ref: str, ram: int, size_gib: int) -> Root:
    """A flavor with no disk size leaves that to the image."""
    image = images.source(ctx.tx, ctx.caller, flavors.id_in(image_ref), size_gib)
    require_ram(ram, properties := properties_of(image))
    needed = max(1, image.min_disk, -(-(image.virtual_size or 0) // GIB))
    return Root(image.id, size_gib or needed, properties)


def properties_of(image: Image) -> dict[str, str]:
    """Describe an image as a volume that was made from it does."""
    return image.properties | {"image_id": image.id, "min_ram": str(image.min_ram)}


def require_ram(ram: int, image_properties: dict[str, str]) -> None:
    needed = image_properties.get("min_ram", "")
    if needed.isdecimal() and ram < int(needed):
        raise Invalid(f"The image needs {needed} MiB of RAM, and the flavor has {ram}.")


def check(mappings: Sequence[DiskMapping], image_ref: str | None, count: int) -> None:
    for mapping in mappings:
        if mapping.is_local and (mapping.source_type, mapping.boot_index) != ("image", 0):
            raise Invalid(
                "The only local disk that can be mapped is an image with a 'boot_index' of 0. "
                "Swap and ephemeral disks come with the flavor."
            )
        if mapping.source_type != "blank" and not mapping.uuid:
            raise Invalid(f"A mapping from a source of type {mapping.source_type} needs a 'uuid'.")
        if mapping.source_type == "volume" and count > 1:
            raise Invalid("A volume that exists can go to one server only: the count must be 1.")
        if mapping.source_type in ("image", "blank") and not (
            mapping.is_local or mapping.volume_size
        ):
            raise Invalid(f"A volume made from source {mapping.source_type} needs a 'volume_size'.")
    roots = [mapping for mapping in mappings if mapping.boot_index == 0]
    if len(roots) > 1 or not (roots or image_ref):
        raise Invalid(
            "A server needs one disk to boot from: an 'imageRef', or a 'boot_index' of 0."
        )


def root_of(
    ctx: ComputeContext, mappings: Sequence[DiskMapping], image_ref: str | None, flavor: Flavor
) -> Root:
    """For a root volume, `claim_volumes` finds the image's properties."""
    root = next((mapping for mapping in mappings if mapping.boot_index == 0), None)
    if root and not root.is_local:
        return Root(None, 0, {})
    return local_root(ctx, image_ref or (root and root.uuid) or "", flavor.ram, flavor.disk)


def claim_volumes(ctx: ComputeContext, server: Server, mappings: Sequence[DiskMapping]) -> Server:
    """Reserve the volumes that exist, and start making the others."""
    free = iter(hardware.free_devices(ctx.tx, server))
    properties, new_volumes = server.image_properties, list[Json]()
    for mapping in (each for each in mappings if not each.is_local):
        device = hardware.ROOT_DEVICE if mapping.boot_index == 0 else next(free, None)
        if device is None:
            raise Invalid(f"A server can have no more than {len(hardware.DEVICES)} disks.")
        with as_invalid():
            volume = _volume_for(ctx, mapping)
        attachment = Attachment(
            volume_id=volume.id,
            server_id=server.id,
            device=device,
            delete_on_termination=boolean(mapping.delete_on_termination, "delete_on_termination"),
        )
        if mapping.source_type == "volume":
            attachments.reserve(ctx.tx, volume, attachment)
        else:
            new_volumes.append(msgspec.to_builtins(attachment))
        if mapping.boot_index == 0:
            if mapping.source_type == "volume" and not volume.bootable:
                raise Invalid(f"Volume {volume.id} is not bootable.")
            require_ram(server.ram, properties := volume.image_metadata)
    return msgspec.structs.replace(server, image_properties=properties, new_volumes=new_volumes)


def _volume_for(ctx: ComputeContext, mapping: DiskMapping) -> Volume:
    if mapping.source_type == "volume":
        return ctx.owned(VOLUMES, mapping.uuid or "")
    new = creating.NewVolume(
        size=mapping.volume_size or None,
        volume_type=mapping.volume_type,
        image_id=mapping.uuid if mapping.source_type == "image" else None,
        snapshot_id=mapping.uuid if mapping.source_type == "snapshot" else None,
    )
    return creating.create(Context(ctx.service.volumes, ctx.tx, ctx.caller), new)
