"""The routes of `/volumes/{id}/action`, apart from those that attach and detach."""

from skerry.core.errors import Invalid
from skerry.core.fields import Json, boolean
from skerry.http import metadata_routes
from skerry.http.policy import ADMIN, MEMBER, READER
from skerry.http.routes import Routes
from skerry.volume import microversions as mv
from skerry.volume.api_common import VOLUME_PATH, VolumeCall
from skerry.volume.tables import VOLUMES
from skerry.volume.volumes import views
from skerry.volume.volumes.delete import delete_volume
from skerry.volume.volumes.extend import NewSize, extend_volume
from skerry.volume.volumes.migrate import VolumeMigration, migrate_volume_to
from skerry.volume.volumes.reimage import Reimage, reimage_volume
from skerry.volume.volumes.reset_status import Reset, reset_volume_status
from skerry.volume.volumes.retype import Retype, retype_volume
from skerry.volume.volumes.revert import Revert, revert_volume
from skerry.volume.volumes.unmanage import unmanage_volume
from skerry.volume.volumes.update import (
    Bootable,
    ImageMetadata,
    MetadataKey,
    ReadOnly,
    replace_image_metadata,
    set_volume_read_only,
    update_volume,
)
from skerry.volume.volumes.upload import Upload, upload_volume

routes = Routes("/v3")


@routes.action(VOLUME_PATH, "os-extend", allow=MEMBER)
def extend(call: VolumeCall, volume_id: str, body: NewSize) -> None:
    extend_volume(call, volume_id, body.new_size, allow_in_use=call.at_least(mv.EXTEND_IN_USE))


@routes.action(VOLUME_PATH, "os-extend_volume_completion", since=mv.COMPLETE_EXTEND, allow=ADMIN)
def complete_extend(call: VolumeCall, volume_id: str) -> None:
    volume = call.owned(VOLUMES, volume_id)
    raise Invalid(f"Volume {volume.id} waits for no completion: every extend finishes by itself.")


@routes.action(VOLUME_PATH, "os-retype", allow=MEMBER)
def retype(call: VolumeCall, volume_id: str, body: Retype) -> None:
    retype_volume(call, volume_id, body)


@routes.action(VOLUME_PATH, "os-migrate_volume", allow=ADMIN)
def migrate(call: VolumeCall, volume_id: str, body: VolumeMigration) -> None:
    migrate_volume_to(call, volume_id, body)


@routes.action(VOLUME_PATH, "revert", since=mv.REVERT, allow=MEMBER)
def revert(call: VolumeCall, volume_id: str, body: Revert) -> None:
    revert_volume(call, volume_id, body.snapshot_id)


@routes.action(VOLUME_PATH, "os-reimage", since=mv.REIMAGE, allow=MEMBER)
def reimage(call: VolumeCall, volume_id: str, body: Reimage) -> None:
    reimage_volume(call, volume_id, body)


@routes.action(VOLUME_PATH, "os-volume_upload_image", allow=MEMBER)
def upload(call: VolumeCall, volume_id: str, body: Upload) -> Json:
    image = upload_volume(call, volume_id, body)
    return {"os-volume_upload_image": views.upload(call, call.owned(VOLUMES, volume_id), image)}


@routes.action(VOLUME_PATH, "os-set_bootable", allow=MEMBER, status=200)
def set_bootable(call: VolumeCall, volume_id: str, body: Bootable) -> None:
    update_volume(call, volume_id, bootable=boolean(body.bootable, "bootable"))


@routes.action(VOLUME_PATH, "os-update_readonly_flag", allow=MEMBER)
def set_read_only(call: VolumeCall, volume_id: str, body: ReadOnly) -> None:
    set_volume_read_only(call, volume_id, boolean(body.readonly, "readonly"))


@routes.action(VOLUME_PATH, "os-show_image_metadata", allow=READER, status=200)
def show_image_metadata(call: VolumeCall, volume_id: str) -> Json:
    return {"metadata": call.owned(VOLUMES, volume_id).image_metadata}


@routes.action(VOLUME_PATH, "os-set_image_metadata", allow=MEMBER, status=200)
def set_image_metadata(call: VolumeCall, volume_id: str, body: ImageMetadata) -> Json:
    merged = call.owned(VOLUMES, volume_id).image_metadata | body.metadata
    return {"metadata": replace_image_metadata(call, volume_id, merged)}


@routes.action(VOLUME_PATH, "os-unset_image_metadata", allow=MEMBER, status=200)
def unset_image_metadata(call: VolumeCall, volume_id: str, body: MetadataKey) -> None:
    kept = metadata_routes.without(call.owned(VOLUMES, volume_id).image_metadata, body.key)
    replace_image_metadata(call, volume_id, kept)


@routes.action(VOLUME_PATH, "os-reset_status", allow=ADMIN)
def reset_status(call: VolumeCall, volume_id: str, body: Reset) -> None:
    reset_volume_status(call, volume_id, body)


@routes.action(VOLUME_PATH, "os-force_delete", allow=ADMIN)
def force_delete(call: VolumeCall, volume_id: str) -> None:
    delete_volume(call, volume_id, force=True)


@routes.action(VOLUME_PATH, "os-unmanage", allow=ADMIN)
def unmanage(call: VolumeCall, volume_id: str) -> None:
    unmanage_volume(call, volume_id)
