"""The routes of images, their tags and their data."""

from typing import Annotated

from msgspec import Meta

from skerry.core.errors import UnsupportedMedia
from skerry.core.fields import Json
from skerry.http.call import Download, Reply, whole_number
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.image.api_common import ImageCall
from skerry.image.images import views
from skerry.image.images.api_filters import list_images
from skerry.image.images.attributes import parse_attributes
from skerry.image.images.create import create_image
from skerry.image.images.deactivate import deactivate_image, reactivate_image
from skerry.image.images.delete import delete_image
from skerry.image.images.import_data import ImportRequest, import_image, import_methods
from skerry.image.images.lookup import get_image, get_own_image
from skerry.image.images.store import stream_image
from skerry.image.images.update import add_image_tag, parse_edit, remove_image_tag, update_image
from skerry.image.images.upload import Upload
from skerry.image.tables import IMAGES

routes = Routes("/v2")

_PATCH_TYPES = [f"application/openstack-images-v2.{minor}-json-patch" for minor in (1, 0)]


@routes.get("/images", allow=READER)
def index(call: ImageCall) -> Json:
    if call.path.endswith("/"):  # The client asked for one image, with an empty id.
        raise IMAGES.not_found("''")
    page = list_images(call)
    reply = {"images": [views.detail(each) for each in page.rows], "first": call.path_after(None)}
    more = {"next": page.next_path} if page.next_path else {}
    return reply | more | {"schema": "/v2/schemas/images"}


@routes.post("/images", allow=MEMBER, status=201)
def create(call: ImageCall, body: Json) -> Reply:
    image = create_image(call, *parse_attributes(body))
    headers = {
        "Location": f"{call.root}/v2/images/{image.id}",
        "OpenStack-image-import-methods": ",".join(import_methods(call.service)),
    }
    return Reply(views.detail(image), headers=headers)


@routes.get("/images/{image_id}", allow=READER)
def show(call: ImageCall, image_id: str) -> Json:
    return views.detail(get_image(call.tx, call.caller, image_id))


@routes.get("/images/{image_id}/tasks", allow=READER)
def index_tasks(call: ImageCall, image_id: str) -> Json:
    """List the last import, to the image's owner alone, because its URI may hold a key."""
    image = get_image(call.tx, call.caller, image_id)
    task = image.last_import if call.caller.may_access(image) else None
    return {"tasks": [views.task(call, image, task)] if task else []}


@routes.add("PATCH", "/images/{image_id}", allow=MEMBER)
def update(
    call: ImageCall, image_id: str, body: Annotated[list[Json], Meta(max_length=512)]
) -> Json:
    image = get_own_image(call, image_id)
    if _media_type(call) not in _PATCH_TYPES:
        raise UnsupportedMedia(f"A patch must be sent as {_PATCH_TYPES[0]}.")
    return views.detail(update_image(call, image, list(map(parse_edit, body))))


@routes.put("/images/{image_id}/tags/{tag}", allow=MEMBER, status=204)
def add_tag(call: ImageCall, image_id: str, tag: str) -> None:
    add_image_tag(call, get_own_image(call, image_id), tag)


@routes.delete("/images/{image_id}/tags/{tag}", allow=MEMBER, status=204)
def remove_tag(call: ImageCall, image_id: str, tag: str) -> None:
    remove_image_tag(call, get_own_image(call, image_id), tag)


@routes.post("/images/{image_id}/actions/deactivate", allow=MEMBER, status=204)
def deactivate(call: ImageCall, image_id: str) -> None:
    deactivate_image(call, image_id)


@routes.post("/images/{image_id}/actions/reactivate", allow=MEMBER, status=204)
def reactivate(call: ImageCall, image_id: str) -> None:
    reactivate_image(call, image_id)


@routes.delete("/images/{image_id}", allow=MEMBER, status=204)
def delete(call: ImageCall, image_id: str) -> None:
    delete_image(call, image_id)


@routes.put("/images/{image_id}/file", allow=MEMBER, status=204, upload=True)
def upload(call: ImageCall, image_id: str) -> Upload:
    return _receive(call, image_id, stage=False)


@routes.put("/images/{image_id}/stage", allow=MEMBER, status=204, upload=True)
def stage(call: ImageCall, image_id: str) -> Upload:
    return _receive(call, image_id, stage=True)


@routes.post("/images/{image_id}/import", allow=MEMBER, status=202)
def import_data(call: ImageCall, image_id: str, body: ImportRequest) -> None:
    import_image(call, image_id, body)


@routes.get("/info/import", allow=READER)
def show_import_methods(call: ImageCall) -> Json:
    about = {"description": "The ways to import an image.", "type": "array"}
    return {"import-methods": about | {"value": import_methods(call.service)}}


@routes.get("/images/{image_id}/file", allow=MEMBER)
def download(call: ImageCall, image_id: str) -> Reply:
    image = get_image(call.tx, call.caller, image_id)
    if image.status == "deactivated":
        call.caller.require_admin("download a deactivated image")
    if image.md5 is None or image.status == "uploading":
        return Reply(status=204)
    data = Download(call.outside(lambda: stream_image(call.service, image)), image.size or 0)
    return Reply(download=data, headers={"Content-MD5": image.md5})


def _receive(call: ImageCall, image_id: str, *, stage: bool) -> Upload:
    image = get_own_image(call, image_id)
    if _media_type(call) != "application/octet-stream":
        raise UnsupportedMedia("Image data must be sent as application/octet-stream.")
    size = call.header("X-OpenStack-Image-Size") or call.header("Content-Length")
    return Upload(call, image, whole_number(size, "size", 2**63) if size else None, stage=stage)


def _media_type(call: ImageCall) -> str:
    return (call.header("Content-Type") or "").partition(";")[0].strip().lower()
