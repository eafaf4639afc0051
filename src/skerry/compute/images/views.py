"""Glance's images, as the JSON that Nova gives them."""

from skerry.compute.api_common import ComputeCall
from skerry.core.fields import Json
from skerry.http.times import to_second
from skerry.image.tables import Image

STATUSES = {"active": "ACTIVE", "killed": "ERROR"} | dict.fromkeys(
    ("queued", "saving", "uploading", "importing"), "SAVING"
)
_PROGRESS = {"queued": 25, "saving": 50, "active": 100}


def image_summary(call: ComputeCall, image: Image) -> Json:
    in_glance = {
        "rel": "alternate",
        "type": "application/vnd.openstack.image",
        "href": f"{call.origin}/image/v2/images/{image.id}",
    }
    return call.summary("images", image) | {"links": [*call.links("images", image.id), in_glance]}


def image_view(call: ComputeCall, image: Image) -> Json:
    view = image_summary(call, image) | {
        "status": STATUSES.get(image.status, "UNKNOWN"),
        "progress": _PROGRESS.get(image.status, 0),
        "minRam": image.min_ram,
        "minDisk": image.min_disk,
        "metadata": image.properties,
        "created": to_second(image.created_at),
        "updated": to_second(image.updated_at),
        "OS-EXT-IMG-SIZE:size": image.size or 0,
    }
    if server_id := image.properties.get("instance_uuid"):
        view["server"] = {"id": server_id, "links": call.links("servers", server_id)}
    return view
