from typing import Annotated

from msgspec import Meta

from skerry.core.errors import UnsupportedMedia
from skerry.core.fields import Json
from skerry.http.call import Call, Download, Reply, whole_number
from skerry.http.routes import MEMBER, READER, Routes
from skerry.http.times import to_second
from skerry.image import changes, copies, images
from skerry.image.api import listing
from skerry.image.service import ImageService
from skerry.image.tables import IMAGES, Image
from skerry.image.uploads import Upload

ImageCall = Call[ImageService]

routes = Routes("/v2")

_PATCH_TYPES = [f"application/openstack-images-v2.{minor}-json-patch" for minor in (1, 0)]


@routes.get("/images", allow=READER)
def index(call: ImageCall) -> Json:
    if call.path.endswith("/"):  # A client has put an empty id there.
        raise IMAGES.not_found("''")
    page = listing.page(call)
    reply = {"images": list(map(_view, page.rows)), "first": "/v2/images"}
    more = {"next": page.next_path} if page.next_path else {}
    return reply | more | {"schema": "/v2/schemas/images"}


@routes.post("/images", allow=MEMBER, status=201)
def create(call: ImageCall, body: Json) -> Reply:
    image = images.create(call, *changes.read(body))
    return Reply(_view(image), headers={"Location": f"{call.root}/v2/images/{image.id}"})


@routes.get("/images/{image_id}", allow=READER)
def show(call: ImageCall, image_id: str) -> Json:
    return _view(images.get(call.tx, call.caller, image_id))


@routes.get("/images/{image_id}/tasks", allow=READER)
def index_tasks(call: ImageCall, image_id: str) -> Json:
    """Only an import makes a task, and no image here is imported."""
    images.get(call.tx, call.caller, image_id)
    return {"tasks": []}


@routes.add("PATCH", "/images/{image_id}", allow=MEMBER)
def update(
    call: ImageCall, image_id: str, body: Annotated[list[Json], Meta(max_length=512)]
) -> Json:
    image = images.get_own(call, image_id)
    if _media_type(call) not in _PATCH_TYPES:
        raise UnsupportedMedia(f"A patch must be sent as {_PATCH_TYPES[0]}.")
    return _view(changes.apply(call, image, list(map(changes.parse, body))))


@routes.put("/images/{image_id}/tags/{tag}", allow=MEMBER, status=204)
def add_tag(call: ImageCall, image_id: str, tag: str) -> None:
    changes.add_tag(call, images.get_own(call, image_id), tag)


@routes.delete("/images/{image_id}/tags/{tag}", allow=MEMBER, status=204)
def remove_tag(call: ImageCall, image_id: str, tag: str) -> None:
    changes.remove_tag(call, images.get_own(call, image_id), tag)


@routes.post("/images/{image_id}/actions/deactivate", allow=MEMBER, status=204)
def deactivate(call: ImageCall, image_id: str) -> None:
    changes.set_active(call, images.get_own(call, image_id), active=False)


@routes.post("/images/{image_id}/actions/reactivate", allow=MEMBER, status=204)
def reactivate(call: ImageCall, image_id: str) -> None:
    changes.set_active(call, images.get_own(call, image_id), active=True)


@routes.delete("/images/{image_id}", allow=MEMBER, status=204)
def delete(call: ImageCall, image_id: str) -> None:
    images.delete(call, image_id)


@routes.put("/images/{image_id}/file", allow=MEMBER, status=204, upload=True)
def upload(call: ImageCall, image_id: str) -> Upload:
    image = images.get_own(call, image_id)
    if _media_type(call) != "application/octet-stream":
        raise UnsupportedMedia("Image data must be sent as application/octet-stream.")
    size = call.header("X-OpenStack-Image-Size") or call.header("Content-Length")
    return Upload(call, image, whole_number(size, "size", 2**63) if size else None)


@routes.get("/images/{image_id}/file", allow=READER)
def download(call: ImageCall, image_id: str) -> Reply:
    image = images.get(call.tx, call.caller, image_id)
    if image.status == "deactivated":
        call.caller.require_admin("download a deactivated image")
    if image.md5 is None:
        return Reply(status=204)
    data = Download(call.outside(lambda: copies.read(call.service, image)), image.size or 0)
    return Reply(download=data, headers={"Content-MD5": image.md5})


def _media_type(call: ImageCall) -> str:
    return (call.header("Content-Type") or "").partition(";")[0].strip().lower()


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
