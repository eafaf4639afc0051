"""The disk that a server boots from."""

from typing import NamedTuple

from skerry.compute.flavors.image_requirements import require_min_ram
from skerry.compute.flavors.lookup import id_from_reference
from skerry.compute.hardware.disks import CDROM, ROOT
from skerry.compute.service import ComputeContext
from skerry.compute.tables import LocalMapping
from skerry.core.fields import whole_gib
from skerry.image.images.lookup import get_source_image


class RootDisk(NamedTuple):
    """What a server boots from."""

    image_id: str | None  # None if the root disk is a volume.
    size_gib: int  # 0 if the root disk is a volume.
    image_properties: dict[str, str]
    is_iso: bool

    def local_mappings(self, bus: str | None = None, tag: str | None = None) -> list[LocalMapping]:
        """An ISO image becomes a CD, beside a root disk that starts blank."""
        name = CDROM if self.is_iso else ROOT
        return [LocalMapping(name, bus=bus, tag=tag)] if self.image_id else []


def root_disk_from_image(ctx: ComputeContext, image_ref: str, ram: int, size_gib: int) -> RootDisk:
    """Describe a local root disk. If `size_gib` is 0, it gets the size that the image needs."""
    image = get_source_image(ctx.tx, ctx.caller, id_from_reference(image_ref), size_gib)
    # These are the keys that a volume made from the image would have in its image metadata.
    properties = image.properties | {"image_id": image.id, "min_ram": str(image.min_ram)}
    require_min_ram(ram, properties)
    needed = max(image.min_disk, whole_gib(image.virtual_size or 0))
    return RootDisk(image.id, size_gib or needed, properties, image.disk_format == "iso")
