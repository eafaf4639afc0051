"""Changing only a volume's row: its name, metadata, image metadata and flags."""

from msgspec import UNSET, Struct, UnsetType

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import Flag
from skerry.image.images.attributes import Properties
from skerry.storage.name_fields import NameChanges
from skerry.volume.metadata import Metadata, limit_metadata
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUMES, Volume, get_changeable_volume


class VolumeChanges(NameChanges, kw_only=True):
    metadata: Metadata | UnsetType = UNSET


class Bootable(Struct):
    bootable: Flag


class ReadOnly(Struct):
    readonly: Flag


class ImageMetadata(Struct):
    metadata: Properties


class MetadataKey(Struct):
    key: str


def update_volume(ctx: Context[VolumeService], volume_id: str, **changes: object) -> Volume:
    events.emit(ctx.tx, "volume.update.end", volume := get_changeable_volume(ctx, volume_id))
    return VOLUMES.update(ctx.tx, volume, **changes)


def set_volume_metadata(
    ctx: Context[VolumeService], volume_id: str, metadata: Metadata
) -> Metadata:
    return update_volume(ctx, volume_id, metadata=limit_metadata(metadata)).metadata


def replace_image_metadata(
    ctx: Context[VolumeService], volume_id: str, metadata: dict[str, str]
) -> dict[str, str]:
    for key in metadata.keys() & {"min_disk", "min_ram"}:  # Servers are checked against these.
        if not (metadata[key].isascii() and metadata[key].isdigit() and len(metadata[key]) < 10):
            raise Invalid(f"'{key}' must be a whole number, not '{metadata[key]}'.")
    # The volume's image may have given it more than the limit.
    if len(metadata) > len(get_changeable_volume(ctx, volume_id).image_metadata):
        limit_metadata(metadata)
    return update_volume(ctx, volume_id, image_metadata=metadata).image_metadata


def set_volume_read_only(ctx: Context[VolumeService], volume_id: str, read_only: bool) -> None:
    if (volume := get_changeable_volume(ctx, volume_id)).status != "available":
        raise Invalid(f"Volume {volume.id} is {volume.status}, and must be available.")
    update_volume(ctx, volume_id, read_only=read_only)
