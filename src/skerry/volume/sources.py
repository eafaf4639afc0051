"""What a new volume is made from, and what it takes over from that."""

from dataclasses import dataclass, field
from typing import Any

from skerry.core.context import Context
from skerry.core.errors import Invalid
from skerry.core.fields import whole_gib
from skerry.image import images
from skerry.image.tables import Image
from skerry.volume import placing
from skerry.volume.service import VolumeService
from skerry.volume.tables import REPLICAS, SNAPSHOTS, VOLUMES, Snapshot, Volume

_READABLE = ("available", "in-use")


@dataclass(frozen=True)
class Source:
    title: str = ""  # "snapshot ID".
    size: int | None = None  # The least that the volume may have.
    gives_size: bool = True
    volume_type: str | None = None  # For a request that names none.
    zones: tuple[str, ...] = ()  # A request that names one must name one of these.
    bound_to: str | None = None  # The pool whose back end the volume stays on.
    inherited: dict[str, Any] = field(default_factory=dict)  # Fields of the new volume.


def of_snapshot(ctx: Context[VolumeService], snapshot_id: str) -> Source:
    snapshot = ctx.owned(SNAPSHOTS, snapshot_id)
    _require("snapshot_id", snapshot, "available")
    return Source(
        f"snapshot {snapshot.id}",
        snapshot.size,
        volume_type=snapshot.type_id,
        zones=_zones(ctx, snapshot.pool),
        bound_to=snapshot.pool if placing.is_bound(ctx.service, snapshot) else None,
        inherited={"snapshot_id": snapshot.id, **_boot_facts(snapshot)},
    )


def of_volume(ctx: Context[VolumeService], volume_id: str) -> Source:
    volume = ctx.owned(VOLUMES, volume_id)
    _require("source_volid", volume, *_READABLE)
    return Source(
        f"volume {volume.id}",
        volume.size,
        volume_type=volume.type_id,
        zones=_zones(ctx, volume.pool),
        bound_to=volume.pool,
        inherited={"source_volid": volume.id, **_boot_facts(volume)},
    )


def of_replica(ctx: Context[VolumeService], volume_id: str) -> Source:
    volume = ctx.owned(VOLUMES, volume_id)
    _require("source_replica", volume, *_READABLE)
    if (replica := REPLICAS.first(ctx.tx, volume_id=volume.id)) is None:
        raise Invalid(f"'source_replica' names volume {volume.id}, which is not replicated.")
    _require("source_replica", replica, "active", "active-stopped")
    return Source(
        f"volume {volume.id}",
        volume.size,
        volume_type=volume.type_id,
        zones=_zones(ctx, volume.pool, replica.pool),
        inherited={"source_replica": volume.id, **_boot_facts(volume)},
    )


def of_image(ctx: Context[VolumeService], reference: str, key: str = "imageRef") -> Source:
    try:
        image = images.source(ctx.tx, ctx.caller, reference.rpartition("/")[2], 0)
    except Invalid as error:
        raise Invalid(f"Invalid input for '{key}': {error}") from None
    least = max(image.min_disk, whole_gib(image.size or 0), whole_gib(image.virtual_size or 0))
    facts = {"image_id": image.id, "image_metadata": _describe(image)}
    return Source(
        f"image {image.id}",
        least,
        gives_size=False,
        volume_type=image.properties.get("cinder_img_volume_type"),
        inherited=facts,
    )


def _require(key: str, source: Any, *statuses: str) -> None:
    if source.status not in statuses:
        raise Invalid(
            f"'{key}' names a {type(source).__name__.lower()} that is {source.status}, "
            f"and it must be {' or '.join(statuses)}."
        )


def _zones(ctx: Context[VolumeService], *pools: str | None) -> tuple[str, ...]:
    return tuple(sorted({ctx.service.pools.backend(pool).zone for pool in pools if pool}))


def _boot_facts(source: Volume | Snapshot) -> dict[str, Any]:
    return {"bootable": source.bootable, "image_metadata": source.image_metadata}


def _describe(image: Image) -> dict[str, str]:
    facts = {
        "image_id": image.id,
        "image_name": image.name,
        "checksum": image.md5,
        "container_format": image.container_format,
        "disk_format": image.disk_format,
        "min_disk": image.min_disk,
        "min_ram": image.min_ram,
        "size": image.size,
    }
    return image.properties | {key: str(value) for key, value in facts.items() if value is not None}
