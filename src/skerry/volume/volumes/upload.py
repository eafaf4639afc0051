"""Uploading a volume to a new image, whose data is then a file or a clone of the volume."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.errors import Invalid, TooLarge
from skerry.core.fields import Flag, Name, boolean
from skerry.core.operations import attempt, operation, step, stored_as
from skerry.host.disk_images import DiskImage
from skerry.http.microversions import versioned
from skerry.image.images.attributes import NewImage, Visibility, inheritable
from skerry.image.images.capture import capture_image
from skerry.image.images.create import create_image
from skerry.image.images.delete import delete_captured_image
from skerry.image.tables import IMAGES, Image
from skerry.volume import microversions as mv
from skerry.volume.disks import locate_disk
from skerry.volume.jobs import VolumeJob
from skerry.volume.quiesce import delete_temporary_snapshot, temporary_snapshot
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    STORED_IMAGE,
    VOLUME_LIFECYCLE,
    VOLUMES,
    Volume,
    get_changeable_volume,
    status_from_attachments,
)
from skerry.volume.types.encryption import require_unencrypted
from skerry.volume.volumes.image_volumes import create_image_volume, find_unfinished_clone
from skerry.volume.volumes.steps import fail_and_keep_usable

# These keys of `image_metadata` describe the image that the volume came from, not its content.
SOURCE_IMAGE_KEYS = (
    "image_id",
    "image_name",
    "checksum",
    "container_format",
    "disk_format",
    "min_disk",
    "min_ram",
    "size",
)


class Upload(Struct):
    image_name: Name
    disk_format: Literal["raw", "qcow2", "vdi", "vhd", "vhdx", "vmdk"] = "raw"
    container_format: Literal["bare"] = "bare"
    visibility: Annotated[Visibility | None, versioned(since=mv.UPLOAD_VISIBILITY)] = None
    protected: Annotated[Flag | None, versioned(since=mv.UPLOAD_VISIBILITY)] = None
    force: Flag = False


def require_uploadable(volume: Volume) -> None:
    remedy = "Clone it to a type without encryption first"
    require_unencrypted(volume, f"no image is made of it: an image cannot be encrypted. {remedy}")


def upload_volume(ctx: Context[VolumeService], volume_id: str, request: Upload) -> Image:
    service, tx, volume = ctx.service, ctx.tx, get_changeable_volume(ctx, volume_id)
    VOLUME_LIFECYCLE.require(volume, "uploading")
    require_uploadable(volume)
    if volume.status == "in-use" and not boolean(request.force, "force"):
        raise Invalid(f"Volume {volume.id} is in-use, so uploading it needs 'force'.")
    if volume.size > (limit := service.images.settings.max_size_gib):
        raise TooLarge(f"The volume is larger than the limit for images, {limit} GiB.")
    metadata = volume.image_metadata
    new = NewImage(
        name=request.image_name,
        visibility=request.visibility or "private",
        protected=boolean(request.protected or False, "protected"),
        disk_format=request.disk_format,
        container_format=request.container_format,
        min_disk=int(metadata.get("min_disk", 0)),
        min_ram=int(metadata.get("min_ram", 0)),
    )
    properties = {key: value for key, value in metadata.items() if key not in SOURCE_IMAGE_KEYS}
    image = create_image(ctx.on(service.images), new, inheritable(properties))
    service.engine.start(tx, upload_volume_operation, volume, upload_image_id=image.id)
    if service.settings.image_upload_use_cinder_backend and request.disk_format == "raw":
        create_image_volume(service, tx, volume, STORED_IMAGE, volume.size, image.id)
    return image


@step
@stored_as("fill_image")
def write_image_data(job: VolumeJob) -> None:
    service = job.service
    job.wait_for(lambda tx: find_unfinished_clone(tx, job.id))
    with job.read() as (tx, volume):
        image = IMAGES.get(tx, volume.upload_image_id or "")
        image_volume = VOLUMES.first(tx, role=STORED_IMAGE, image_id=image.id, status="available")

    def write(path: Path) -> str:
        assert image.disk_format
        if image_volume:
            source = locate_disk(service, image_volume)
            source.driver.link_as_image(source.disk, path)
        else:
            with temporary_snapshot(service, volume, volume.id) as source:
                source.driver.read_image(source.disk, DiskImage(path, image.disk_format))
        return image.disk_format

    capture_image(service.images, image.id, write, volume.size)


@step
def drop_image(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        delete_captured_image(job.service.images, tx, volume.upload_image_id or "", volume.id)
    delete_temporary_snapshot(job.service, volume, volume.id)


@step
def finish(job: VolumeJob) -> None:
    with job.write() as (tx, volume):
        VOLUME_LIFECYCLE.settle(
            tx, volume, status_from_attachments(tx, volume), upload_image_id=None
        )


@operation(
    "volume.upload.v1", VOLUME_LIFECYCLE, during="uploading", failed="error", undo=drop_image
)
def upload_volume_operation(job: VolumeJob) -> None:
    if failure := attempt(write_image_data, job):
        drop_image(job)
        fail_and_keep_usable(job, failure)
    else:
        finish(job)
