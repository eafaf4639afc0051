"""Making an image of a volume."""

from typing import Literal

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid, TooLarge
from skerry.core.fields import Flag, Name, boolean
from skerry.image import images
from skerry.image.tables import Image
from skerry.volume import operations
from skerry.volume.operations import image_cache
from skerry.volume.service import VolumeService
from skerry.volume.tables import HELD_IMAGE, LIFECYCLE, changeable

# The keys of `image_metadata` that describe the image which the volume came from.
_NOT_PROPERTIES = (
    *("image_id", "image_name", "checksum", "container_format", "disk_format"),
    *("min_disk", "min_ram", "size"),
)


class Upload(Struct):
    image_name: Name
    disk_format: Literal["raw", "qcow2", "vdi", "vhd", "vhdx", "vmdk"] = "raw"
    container_format: Literal["bare"] = "bare"
    visibility: Literal["public", "community", "shared", "private"] | None = None
    protected: Flag | None = None
    force: Flag = False


def to_image(ctx: Context[VolumeService], volume_id: str, request: Upload) -> Image:
    service, tx, volume = ctx.service, ctx.tx, changeable(ctx, volume_id)
    LIFECYCLE.require(volume, "uploading")
    if volume.status == "in-use" and not boolean(request.force, "force"):
        raise Invalid(f"Volume {volume.id} is in-use, so uploading it needs 'force'.")
    if volume.size > (limit := service.images.settings.max_size_gib):
        raise TooLarge(f"The volume is larger than the limit for images, {limit} GiB.")
    known = volume.image_metadata
    new = images.NewImage(
        name=request.image_name,
        visibility=request.visibility or "private",
        protected=boolean(request.protected or False, "protected"),
        disk_format=request.disk_format,
        container_format=request.container_format,
        min_disk=int(known.get("min_disk", 0)),
        min_ram=int(known.get("min_ram", 0)),
    )
    properties = {key: value for key, value in known.items() if key not in _NOT_PROPERTIES}
    image = images.create(ctx.on(service.images), new, properties)
    service.engine.start(tx, operations.upload, volume, upload_image_id=image.id)
    if service.settings.image_upload_use_cinder_backend and request.disk_format == "raw":
        image_cache.keep_copy(service, tx, volume, HELD_IMAGE, volume.size, image.id)
    return image
