"""The routes of /images."""

from skerry.compute import microversions as mv
from skerry.compute.api_common import ComputeCall
from skerry.compute.flavors.lookup import id_from_reference
from skerry.compute.images.views import STATUSES, image_summary, image_view
from skerry.core.fields import Json
from skerry.core.json_columns import has_pair
from skerry.http import filters
from skerry.http.listing import Listing, Page
from skerry.http.policy import MEMBER, READER
from skerry.http.routes import Routes
from skerry.image.images.delete import delete_image
from skerry.image.images.lookup import get_image, visible_to
from skerry.image.tables import IMAGES, Image

routes = Routes("/v2.1")

_IMAGE, _PROPERTY = "/images/{image_id}", "property-"
_LISTING = Listing(
    IMAGES,
    ["name"],
    filters={
        "status": lambda text: IMAGES.c.status.in_(
            [text.lower(), *(ours for ours in STATUSES if STATUSES[ours] == text.upper())]
        ),
        "changes-since": filters.at_least(IMAGES.c.updated_at),
        "minRam": filters.at_least(IMAGES.c.min_ram),
        "minDisk": filters.at_least(IMAGES.c.min_disk),
        "type": lambda text: has_pair(IMAGES.c.properties, "image_type", text),
        "server": lambda text: has_pair(
            IMAGES.c.properties, "instance_uuid", id_from_reference(text)
        ),
    },
)


@routes.get("/images", until=mv.NO_PROXIES, allow=READER)
def index(call: ComputeCall) -> Json:
    page = _page(call)
    return page.reply(call, "images", [image_summary(call, image) for image in page.rows])


@routes.get("/images/detail", until=mv.NO_PROXIES, allow=READER)
def index_in_detail(call: ComputeCall) -> Json:
    page = _page(call)
    return page.reply(call, "images", [image_view(call, image) for image in page.rows])


@routes.get(_IMAGE, until=mv.NO_PROXIES, allow=READER)
def show(call: ComputeCall, image_id: str) -> Json:
    return {"image": image_view(call, get_image(call.tx, call.caller, image_id))}


@routes.delete(_IMAGE, until=mv.NO_PROXIES, allow=MEMBER, status=204)
def delete(call: ComputeCall, image_id: str) -> None:
    delete_image(call.on(call.service.images), image_id)


def _page(call: ComputeCall) -> Page[Image]:
    """List what Glance lists by default. `property-KEY` filters by any property."""
    listed = visible_to(call.caller, community=False, member_status="accepted")
    properties = (
        has_pair(IMAGES.c.properties, name.removeprefix(_PROPERTY), values[-1])
        for name, values in call.query.values.items()
        if name.startswith(_PROPERTY)
    )
    return _LISTING.page(call, listed, ~IMAGES.c.os_hidden, narrowed=properties)
