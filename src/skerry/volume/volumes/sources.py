"""What a new volume can be created from, and what each source requires of it and passes on."""

from dataclasses import dataclass, field
from typing import Any

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import whole_gib
from skerry.image.images.lookup import get_source_image
from skerry.image.tables import Image
from skerry.volume.scheduler.choose_pool import stays_on_source_backend
from skerry.volume.scheduler.zones import zones_of_pools
from skerry.volume.service import VolumeService
from skerry.volume.tables import (
    BACKUPS,
    REPLICAS,
    SNAPSHOTS,
    VOLUME_TYPES,
    VOLUMES,
    Backup,
    Replica,
    Snapshot,
    Volume,
)

_READABLE_STATUSES = ("available", "in-use")


@dataclass(frozen=True)
class Source:
    """What a source requires of a new volume. The defaults describe a blank volume."""

    title: str = ""  # How an error names it: "snapshot ID".
    min_size: int | None = None
    gives_size: bool = True  # A request that has no size gets `min_size`.
    volume_type: str | None = None  # For a request that names no type.
    zones: tuple[str, ...] = ()  # A request that names a zone must name one of these.
    pinned_pool: str | None = None  # The volume must be on this pool's back end.
    inherited: dict[str, Any] = field(default_factory=dict)  # Fields of the new volume.
    metadata: dict[str, str] = field(default_factory=dict)  # The request's is added to it.
    is_encrypted: bool = False  # Then only a request that names a type may get a plain volume.


def snapshot_source(ctx: Context[VolumeService], snapshot_id: str) -> Source:
    snapshot = ctx.owned(SNAPSHOTS, snapshot_id)
    _require_status("snapshot_id", snapshot, "available")
    return Source(
        f"snapshot {snapshot.id}",
        snapshot.size,
        volume_type=snapshot.type_id,
        zones=zones_of_pools(ctx.service, snapshot.pool),
        pinned_pool=snapshot.pool if stays_on_source_backend(ctx.service, snapshot) else None,
        inherited={"snapshot_id": snapshot.id, **boot_fields(snapshot)},
    )


def volume_source(ctx: Context[VolumeService], volume_id: str) -> Source:
    volume = ctx.owned(VOLUMES, volume_id)
    _require_status("source_volid", volume, *_READABLE_STATUSES)
    return Source(
        f"volume {volume.id}",
        volume.size,
        volume_type=volume.type_id,
        zones=zones_of_pools(ctx.service, volume.pool),
        pinned_pool=volume.pool,
        inherited={"source_volid": volume.id, **boot_fields(volume)},
    )


def replica_source(ctx: Context[VolumeService], volume_id: str) -> Source:
    volume = ctx.owned(VOLUMES, volume_id)
    _require_status("source_replica", volume, *_READABLE_STATUSES)
    if (replica := REPLICAS.first(ctx.tx, volume_id=volume.id)) is None:
        raise Invalid(f"'source_replica' names volume {volume.id}, which is not replicated.")
    _require_status("source_replica", replica, "active", "active-stopped")
    return Source(
        f"volume {volume.id}",
        volume.size,
        volume_type=volume.type_id,
        zones=zones_of_pools(ctx.service, volume.pool, replica.pool),
        inherited={"source_replica": volume.id, **boot_fields(volume)},
    )


def backup_source(ctx: Context[VolumeService], backup_id: str) -> Source:
    """The new volume has the type that the old one had, if the caller can still use that."""
    backup = ctx.owned(BACKUPS, backup_id)
    _require_status("backup_id", backup, "available")
    usable = [] if ctx.caller.is_admin else [VOLUME_TYPES.open_to(ctx.caller.project_id)]
    former_type = VOLUME_TYPES.table.first(ctx.tx, *usable, id=backup.type_id)
    return Source(
        f"backup {backup.id}",
        backup.size,
        volume_type=former_type.id if former_type else None,
        inherited={"backup_id": backup.id, **boot_fields(backup)},
        metadata=restored_metadata(backup),
        is_encrypted=backup.encryption_key is not None,
    )


def restored_metadata(backup: Backup) -> dict[str, str]:
    return backup.volume_metadata | {"src_backup_id": backup.id}


def image_source(ctx: Context[VolumeService], reference: str, key: str = "imageRef") -> Source:
    """Describe an image, given by its id or its URL. `key` is the request field that names it."""
    try:
        image = get_source_image(ctx.tx, ctx.caller, reference.rpartition("/")[2], 0)
    except Invalid as error:
        raise Invalid(f"Invalid input for '{key}': {error}") from None
    return Source(
        f"image {image.id}",
        max(image.min_disk, whole_gib(image.size or 0), whole_gib(image.virtual_size or 0)),
        gives_size=False,
        volume_type=image.properties.get("cinder_img_volume_type"),
        inherited={"image_id": image.id, "image_metadata": _image_metadata(image)},
    )


def resolve_size(asked: int | None, source: Source) -> int:
    """Return a new volume's size, which must be at least that of its source."""
    size = asked or (source.min_size if source.gives_size else None)
    if size is None:
        raise Invalid("A volume needs a 'size', in GiB.")
    if source.min_size and size < source.min_size:
        raise Invalid(f"'size' is {size} GiB, and {source.title} needs {source.min_size} GiB.")
    return size


def boot_fields(source: Volume | Snapshot | Backup) -> dict[str, Any]:
    """Return the fields that describe a disk's content, and so are copied along with it."""
    return {"bootable": source.bootable, "image_metadata": source.image_metadata}


def _require_status(key: str, source: Volume | Snapshot | Replica | Backup, *statuses: str) -> None:
    if source.status not in statuses:
        raise Invalid(
            f"'{key}' names a {type(source).__name__.lower()} that is {source.status}, "
            f"and it must be {' or '.join(statuses)}."
        )


def _image_metadata(image: Image) -> dict[str, str]:
    fields = {
        "image_id": image.id,
        "image_name": image.name,
        "checksum": image.md5,
        "container_format": image.container_format,
        "disk_format": image.disk_format,
        "min_disk": image.min_disk,
        "min_ram": image.min_ram,
        "size": image.size,
    }
    return image.properties | {
        key: str(value) for key, value in fields.items() if value is not None
    }
