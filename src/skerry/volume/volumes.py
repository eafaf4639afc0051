from msgspec import UNSET, Struct, UnsetType, field, structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import NoValidHost
from skerry.core.fields import (
    Metadata,
    Positive,
    Text,
    Unsupported,
    given,
    refuse_unsupported,
    truth,
)
from skerry.image import images
from skerry.image.tables import Image
from skerry.placement.choice import require_zone
from skerry.volume import operations, placing
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUME_TYPES, VOLUMES, Volume


class NewVolume(Struct):
    size: Positive
    name: Text | None = None
    description: Text | None = None
    metadata: Metadata | None = None
    volume_type: str | None = None
    availability_zone: str | None = None
    image_id: str | None = field(name="imageRef", default=None)
    snapshot_id: Unsupported = None
    source_volid: Unsupported = None
    source_replica: Unsupported = None
    backup_id: Unsupported = None
    consistencygroup_id: Unsupported = None
    group_id: Unsupported = None


class VolumeChanges(Struct):
    name: Text | UnsetType | None = UNSET
    description: Text | UnsetType | None = UNSET
    metadata: Metadata | UnsetType = UNSET


def create(ctx: Context[VolumeService], new: NewVolume) -> Volume:
    service, tx, caller = ctx.service, ctx.tx, ctx.caller
    refuse_unsupported(new)
    if new.availability_zone:
        require_zone(new.availability_zone, service.pools.zones)
    image = images.source(tx, caller, new.image_id, new.size) if new.image_id else None
    volume_type = VOLUME_TYPES.choose(tx, caller, new.volume_type)
    volume = Volume(
        project_id=caller.project_id,
        user_id=caller.user_id,
        status="creating",
        name=new.name,
        description=new.description,
        metadata=new.metadata or {},
        size=new.size,
        type_id=volume_type.id,
        multiattach=bool(truth(volume_type.extra_specs.get("multiattach"))),
        zone=new.availability_zone,
        asked_zone=new.availability_zone,
        image_id=image.id if image else None,
        image_metadata=_image_metadata(image) if image else {},
    )
    service.quota.admit(tx, VOLUMES.charges(volume))
    try:
        pool = placing.best_pool(service, tx, volume)
    except NoValidHost as error:
        return service.engine.refuse(tx, operations.create, volume, str(error))
    volume = structs.replace(volume, pool=pool.name, zone=pool.zone)
    return service.engine.create(tx, operations.create, volume)


def update(ctx: Context[VolumeService], volume_id: str, changes: VolumeChanges) -> Volume:
    volume = ctx.owned(VOLUMES, volume_id)
    events.emit(ctx.tx, "volume.update.end", volume)
    return VOLUMES.update(ctx.tx, volume, **given(changes))


def delete(ctx: Context[VolumeService], volume_id: str) -> None:
    ctx.service.engine.start(ctx.tx, operations.delete, ctx.owned(VOLUMES, volume_id))


def _image_metadata(image: Image) -> dict[str, str]:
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
