"""What can be done to a volume."""

from typing import Annotated

from msgspec import Meta, Struct

from skerry.core.errors import Invalid
from skerry.core.fields import Flag, Json, Name, Positive, Text, boolean
from skerry.http import metadata_routes
from skerry.http.routes import ADMIN, MEMBER, READER, Routes
from skerry.http.times import to_microsecond
from skerry.volume import legacy_attach, retyping, uploads, volumes
from skerry.volume import microversions as mv
from skerry.volume.api.common import VOLUME, VolumeCall
from skerry.volume.tables import VOLUME_TYPES, VOLUMES

routes = Routes("/v3")


class NewSize(Struct):
    new_size: Positive


class Revert(Struct):
    snapshot_id: str


class Reimage(Struct):
    image_id: str
    reimage_reserved: Flag = False


class Bootable(Struct):
    bootable: Flag


class ReadOnly(Struct):
    readonly: Flag


class ImageMetadata(Struct):
    metadata: Annotated[dict[Name, Text], Meta(max_length=128)]


class MetadataKey(Struct):
    key: str


class Reset(Struct):
    status: str | None = None
    attach_status: str | None = None
    migration_status: str | None = None


@routes.action(VOLUME, "os-extend", allow=MEMBER)
def extend(call: VolumeCall, volume_id: str, body: NewSize) -> None:
    volumes.extend(call, volume_id, body.new_size, attached=call.at_least(mv.V3_42))


@routes.action(VOLUME, "os-extend_volume_completion", since=mv.V3_71, allow=ADMIN)
def complete_extend(call: VolumeCall, volume_id: str) -> None:
    volume = call.owned(VOLUMES, volume_id)
    raise Invalid(f"Volume {volume.id} waits for no completion: every extend finishes by itself.")


@routes.action(VOLUME, "os-retype", allow=MEMBER)
def retype(call: VolumeCall, volume_id: str, body: retyping.Retype) -> None:
    retyping.retype(call, volume_id, body)


@routes.action(VOLUME, "revert", since=mv.V3_40, allow=MEMBER)
def revert(call: VolumeCall, volume_id: str, body: Revert) -> None:
    volumes.revert(call, volume_id, body.snapshot_id)


@routes.action(VOLUME, "os-reimage", since=mv.V3_68, allow=MEMBER)
def reimage(call: VolumeCall, volume_id: str, body: Reimage) -> None:
    reserved = boolean(body.reimage_reserved, "reimage_reserved")
    volumes.reimage(call, volume_id, body.image_id, reserved=reserved)


@routes.action(VOLUME, "os-volume_upload_image", allow=MEMBER)
def upload(call: VolumeCall, volume_id: str, body: uploads.Upload) -> Json:
    image, volume = uploads.to_image(call, volume_id, body), call.owned(VOLUMES, volume_id)
    volume_type = VOLUME_TYPES.table.get(call.tx, volume.type_id)
    view = {
        "id": volume.id,
        "status": volume.status,
        "size": volume.size,
        "display_description": volume.description,
        "updated_at": to_microsecond(volume.updated_at),
        "volume_type": {"id": volume_type.id, "name": volume_type.name},
        "image_id": image.id,
        "image_name": image.name,
        "disk_format": image.disk_format,
        "container_format": image.container_format,
        **call.versioned(since=mv.V3_1, visibility=image.visibility, protected=image.protected),
    }
    return {"os-volume_upload_image": view}


@routes.action(VOLUME, "os-set_bootable", allow=MEMBER, status=200)
def set_bootable(call: VolumeCall, volume_id: str, body: Bootable) -> None:
    volumes.update(call, volume_id, bootable=boolean(body.bootable, "bootable"))


@routes.action(VOLUME, "os-update_readonly_flag", allow=MEMBER)
def set_read_only(call: VolumeCall, volume_id: str, body: ReadOnly) -> None:
    volumes.set_read_only(call, volume_id, boolean(body.readonly, "readonly"))


@routes.action(VOLUME, "os-show_image_metadata", allow=READER, status=200)
def show_image_metadata(call: VolumeCall, volume_id: str) -> Json:
    return {"metadata": call.owned(VOLUMES, volume_id).image_metadata}


@routes.action(VOLUME, "os-set_image_metadata", allow=MEMBER, status=200)
def set_image_metadata(call: VolumeCall, volume_id: str, body: ImageMetadata) -> Json:
    merged = call.owned(VOLUMES, volume_id).image_metadata | body.metadata
    return {"metadata": volumes.set_image_metadata(call, volume_id, merged)}


@routes.action(VOLUME, "os-unset_image_metadata", allow=MEMBER, status=200)
def unset_image_metadata(call: VolumeCall, volume_id: str, body: MetadataKey) -> None:
    kept = metadata_routes.without(call.owned(VOLUMES, volume_id).image_metadata, body.key)
    volumes.set_image_metadata(call, volume_id, kept)


@routes.action(VOLUME, "os-reset_status", allow=ADMIN)
def reset_status(call: VolumeCall, volume_id: str, body: Reset) -> None:
    if body.attach_status not in (None, "detached") or body.migration_status not in (None, "none"):
        raise Invalid("'attach_status' can be reset only to detached, 'migration_status' to none.")
    if not (body.status or body.attach_status or body.migration_status):
        raise Invalid("Give a 'status', an 'attach_status' or a 'migration_status'.")
    if body.attach_status:
        legacy_attach.force_detach(call, volume_id, None)
    if body.migration_status:
        volumes.update(call, volume_id, migration_status=None)
    if body.status:
        volumes.reset_status(call, volume_id, body.status)


@routes.action(VOLUME, "os-force_delete", allow=ADMIN)
def force_delete(call: VolumeCall, volume_id: str) -> None:
    volumes.delete(call, volume_id, force=True)
