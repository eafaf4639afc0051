from typing import NamedTuple

from skerry.compute.flavors.lookup import id_from_reference
from skerry.compute.hardware.disks import CDROM, ROOT
from skerry.compute.service import ComputeContext
from skerry.compute.tables import LocalMapping
from skerry.core.errors import Invalid
from skerry.core.fields import whole_gib
from skerry.image.images.lookup import get_source_image


class RootDisk(NamedTuple):
    """What a server boots from."""

    image_id: str | None  # Of a local disk.
    size_gib: int  # Likewise.
    image_properties: dict[str, str]
    is_iso: bool

    def local_mappings(self, bus: str | None = None) -> list[LocalMapping]:
        """An ISO image becomes a CD, beside a root disk that starts blank."""
        return [LocalMapping(CDROM if self.is_iso else ROOT, bus=bus)] if self.image_id else []


def root_disk_from_image(ctx: ComputeContext, image_ref: str, ram: int, size_gib: int) -> RootDisk:
    """A flavor with no disk size leaves that to the image."""
    image = get_source_image(ctx.tx, ctx.caller, id_from_reference(image_ref), size_gib)
    # It is described as it is by a volume that was made from it.
    properties = image.properties | {"image_id": image.id, "min_ram": str(image.min_ram)}
    require_min_ram(ram, properties)
    needed = max(image.min_disk, whole_gib(image.virtual_size or 0))
    return RootDisk(image.id, size_gib or needed, properties, image.disk_format == "iso")


def require_min_ram(ram: int, image_properties: dict[str, str]) -> None:
    needed = image_properties.get("min_ram", "")
    if needed.isdecimal() and ram < int(needed):
        raise Invalid(f"The image needs {needed} MiB of RAM, and the flavor has {ram}.")
