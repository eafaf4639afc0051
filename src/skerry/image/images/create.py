"""Creating an image's row. It stays `queued` until its data is uploaded or captured."""

import uuid

from msgspec import structs

from skerry.core import events
from skerry.core.context import Context
from skerry.core.errors import Conflict
from skerry.core.table import Record
from skerry.image.images.attributes import NewImage, require_allowed_values
from skerry.image.quotas.enforce import require_quota
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, USED_IDS, Image


def create_image(ctx: Context[ImageService], new: NewImage, properties: dict[str, str]) -> Image:
    require_allowed_values(ctx.caller, structs.asdict(new))
    image = Image(
        id=str(new.id or uuid.uuid4()),
        project_id=ctx.caller.owner_for(new.owner),
        status="queued",
        name=new.name,
        visibility=new.visibility,
        protected=new.protected,
        os_hidden=new.os_hidden,
        disk_format=new.disk_format,
        container_format=new.container_format,
        min_disk=new.min_disk,
        min_ram=new.min_ram,
        tags=sorted(set(new.tags)),
        properties=properties,
    )
    require_quota(ctx.service, ctx.tx, image.project_id, image_count_total=1)
    if USED_IDS.find(ctx.tx, image.id):
        raise Conflict(f"The id {image.id} has already been used for an image.")
    USED_IDS.insert(ctx.tx, Record(id=image.id))
    events.emit(ctx.tx, "image.create.end", image)
    return IMAGES.insert(ctx.tx, image)
