"""Reimaging a volume, which replaces all that it holds with an image."""

from collections.abc import Collection

from msgspec import Struct

from skerry.core.context import Context
from skerry.core.database import Transaction
from skerry.core.dependents import Change
from skerry.core.errors import Invalid
from skerry.core.fields import Flag, boolean
from skerry.core.operations import StepFailed, operation
from skerry.image.images.lookup import require_visible_to_owner
from skerry.volume.jobs import VolumeJob
from skerry.volume.service import VolumeService
from skerry.volume.tables import VOLUME_LIFECYCLE, Volume, get_changeable_volume
from skerry.volume.volumes.create import provision
from skerry.volume.volumes.lookup import require_unattached
from skerry.volume.volumes.sources import Source, image_source


class Reimage(Struct):
    image_id: str
    reimage_reserved: Flag = False


def reimage_volume(ctx: Context[VolumeService], volume_id: str, request: Reimage) -> None:
    allow_reserved = boolean(request.reimage_reserved, "reimage_reserved")
    volume = get_changeable_volume(ctx, volume_id)
    image = image_source(ctx, request.image_id, "image_id")
    require_visible_to_owner(ctx, volume, request.image_id.rpartition("/")[2])
    require_unattached(ctx.tx, volume, allow_reserved=allow_reserved)
    require_reimageable(ctx.service, ctx.tx, volume, image)
    start_reimage(ctx.service, ctx.tx, volume, image)


def require_reimageable(
    service: VolumeService,
    tx: Transaction,
    volume: Volume,
    image: Source,
    besides: Collection[str] = (),
) -> None:
    """`besides` has the attachment of a server that will be powered off for this."""
    if volume.pool is None:
        raise Invalid(f"Volume {volume.id} is in no pool. Delete it, and create another.")
    if volume.size < (image.min_size or 0):
        raise Invalid(
            f"The volume has {volume.size} GiB, and {image.title} needs {image.min_size}."
        )
    service.dependents.require_none(tx, volume, Change.REPLACE, besides=besides)


def start_reimage(service: VolumeService, tx: Transaction, volume: Volume, image: Source) -> None:
    changes = image.inherited | {"image_route": None}
    service.engine.start(tx, reimage_volume_operation, volume, **changes)


@operation("volume.reimage.v1", VOLUME_LIFECYCLE, during="downloading", failed="error")
def reimage_volume_operation(job: VolumeJob) -> None:
    if refusal := provision(job):
        raise StepFailed(refusal)
