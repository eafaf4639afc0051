from typing import Any

import sqlalchemy as sa

from skerry.core.errors import Forbidden, UnsupportedMedia
from skerry.core.fields import Json
from skerry.core.json_columns import has_item
from skerry.http import bodies, filters
from skerry.http.call import Call, Reply, whole_number
from skerry.http.filters import Filter
from skerry.http.listing import Listing
from skerry.http.routes import MEMBER, READER, Routes
from skerry.http.times import to_second
from skerry.image import images
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, Image
from skerry.image.uploads import Upload

ImageCall = Call[ImageService]

routes = Routes("/v2")

READ_ONLY = (
    *("status", "size", "virtual_size", "checksum", "os_hash_algo", "os_hash_value"),
    *("created_at", "updated_at", "self", "file", "schema"),
)


def _one_of(column: sa.Column[Any]) -> Filter:
    """Match a value, or any of "in:a,b"."""
    return lambda text: column.in_(text[3:].split(",") if text.startswith("in:") else [text])


_LISTING = Listing(
    IMAGES,
    "name status size disk_format container_format protected os_hidden min_disk min_ram",
    filters={
        **{key: _one_of(IMAGES.c[key]) for key in ("id", "name", "status", "disk_format")},
        "visibility": lambda text: sa.true() if text == "all" else IMAGES.c.visibility == text,
        "size_min": filters.at_least(IMAGES.c.size),
        "size_max": filters.at_most(IMAGES.c.size),
    },
    aliases={"owner": "project_id", "checksum": "md5", "os_hash_value": "sha512"},
)


@routes.get("/images", allow=READER)
def index(call: ImageCall) -> Json:
    query = call.query
    page = _LISTING.page(
        call,
        images.visible(call.caller, community=query.text("visibility") in ("all", "community")),
        IMAGES.c.os_hidden == query.flag("os_hidden"),
        *(has_item(IMAGES.c.tags, tag) for tag in query.values.get("tag", ())),
    )
    reply = {"images": list(map(_view, page.rows)), "first": "/v2/images"}
    more = {"next": page.next_path} if page.next_path else {}
    return reply | more | {"schema": "/v2/schemas/images"}


@routes.post("/images", allow=MEMBER, status=201)
def create(call: ImageCall, body: Json) -> Reply:
    if reserved := [name for name in READ_ONLY if name in body]:
        raise Forbidden(f"The attribute '{reserved[0]}' is read-only.")
    extra = {key: body[key] for key in body if key not in images.NewImage.__struct_fields__}
    new, properties = (
        bodies.convert(body, images.NewImage),
        bodies.convert(extra, images.Properties),
    )
    image = images.create(call, new, properties)
    return Reply(_view(image), headers={"Location": f"{call.root}/v2/images/{image.id}"})


@routes.get("/images/{image_id}", allow=READER)
def show(call: ImageCall, image_id: str) -> Json:
    return _view(images.get(call.tx, call.caller, image_id))


@routes.delete("/images/{image_id}", allow=MEMBER, status=204)
def delete(call: ImageCall, image_id: str) -> None:
    images.delete(call, image_id)


@routes.put("/images/{image_id}/file", allow=MEMBER, status=204, upload=True)
def upload(call: ImageCall, image_id: str) -> Upload:
    if (call.header("Content-Type") or "").partition(";")[0] != "application/octet-stream":
        raise UnsupportedMedia("Image data must be sent as application/octet-stream.")
    size = call.header("X-OpenStack-Image-Size") or call.header("Content-Length")
    return Upload(call, image_id, whole_number(size, "size", 2**63) if size else None)


@routes.get("/images/{image_id}/file", allow=READER)
def download(call: ImageCall, image_id: str) -> Reply:
    image = images.get(call.tx, call.caller, image_id)
    if image.status != "active" or image.md5 is None:
        return Reply(status=204)
    return Reply(file=images.open_data(call.service, image), headers={"Content-MD5": image.md5})


def _view(image: Image) -> Json:
    return image.properties | {
        "id": image.id,
        "name": image.name,
        "status": image.status,
        "owner": image.project_id,
        "visibility": image.visibility,
        "protected": image.protected,
        "os_hidden": image.os_hidden,
        "disk_format": image.disk_format,
        "container_format": image.container_format,
        "min_disk": image.min_disk,
        "min_ram": image.min_ram,
        "size": image.size,
        "virtual_size": image.virtual_size,
        "checksum": image.md5,
        "os_hash_algo": image.sha512 and "sha512",
        "os_hash_value": image.sha512,
        "tags": image.tags,
        "created_at": to_second(image.created_at),
        "updated_at": to_second(image.updated_at),
        "self": f"/v2/images/{image.id}",
        "file": f"/v2/images/{image.id}/file",
        "schema": "/v2/schemas/image",
    }
