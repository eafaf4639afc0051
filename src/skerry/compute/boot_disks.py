"""The disks that a request for a server asks for."""

import string
from collections.abc import Sequence

from msgspec import Struct

from skerry.compute.service import ComputeService
from skerry.compute.tables import Flavor, Server
from skerry.core.context import Context
from skerry.core.errors import Invalid, as_invalid
from skerry.image import images
from skerry.volume import attachments
from skerry.volume.tables import VOLUMES, Attachment, Volume

MAX_MAPPINGS = 16  # With the network cards they must fit the guest's one PCI bus.


class DiskMapping(Struct):
    source_type: str
    destination_type: str | None = None
    uuid: str = ""
    boot_index: int | None = None
    delete_on_termination: bool = False

    @property
    def is_volume(self) -> bool:
        return self.source_type == "volume" and self.destination_type in (None, "volume")

    @property
    def is_local_root(self) -> bool:
        return (self.source_type, self.destination_type, self.boot_index) == ("image", "local", 0)


def root_image_id(
    ctx: Context[ComputeService], image_ref: str, mappings: Sequence[DiskMapping], flavor: Flavor
) -> str | None:
    """Check what the server boots from, and return the image of its local disk, if it has one."""
    if odd := next((each for each in mappings if not (each.is_volume or each.is_local_root)), None):
        raise Invalid(
            f"This cloud cannot map a source of type '{odd.source_type}' to a destination of "
            f"type '{odd.destination_type}'. Create the volume first, and boot from it."
        )
    roots = [mapping for mapping in mappings if mapping.boot_index == 0]
    if len(roots) > 1 or not (roots or image_ref):
        raise Invalid(
            "A server needs one disk to boot from: an 'imageRef', or a 'boot_index' of 0."
        )
    if roots and roots[0].is_volume:
        volume = _volume(ctx, roots[0].uuid)
        if volume.status == "available" and not volume.bootable:
            raise Invalid(f"Volume {volume.id} is not bootable.")
        _require_ram(flavor, int(volume.image_metadata.get("min_ram", 0)))
        return None
    image = images.source(ctx.tx, ctx.caller, image_ref or roots[0].uuid, flavor.disk)
    _require_ram(flavor, image.min_ram)
    return image.id


def reserve_volumes(
    ctx: Context[ComputeService], server: Server, mappings: Sequence[DiskMapping]
) -> None:
    letters = string.ascii_lowercase[1 if server.image_id else 0 :]
    wanted = sorted((m for m in mappings if m.is_volume), key=lambda m: m.boot_index != 0)
    for letter, mapping in zip(letters, wanted, strict=False):
        attachment = Attachment(
            volume_id=mapping.uuid,
            server_id=server.id,
            device=f"/dev/vd{letter}",
            delete_on_termination=mapping.delete_on_termination,
        )
        attachments.reserve(ctx.tx, _volume(ctx, mapping.uuid), attachment)


def _volume(ctx: Context[ComputeService], volume_id: str) -> Volume:
    with as_invalid():
        return ctx.owned(VOLUMES, volume_id)


def _require_ram(flavor: Flavor, needed: int) -> None:
    if flavor.ram < needed:
        raise Invalid(f"The image needs {needed} MiB of RAM, and {flavor.name} has {flavor.ram}.")
