"""The resources and request bodies that the tests of every route need."""

from typing import Literal

from skerry.image.images.attributes import NewImage
from tests.image.factories import make_image
from tests.support.scenarios import id_in

_EDIT = {"op": Literal["add", "remove", "replace"], "path": str, "value": object}
SHAPES = {"POST /images": NewImage, "PATCH /images/{image_id}": [_EDIT]}


def furnish(cloud, user, name):
    image = make_image(user, name=name, tags=["tag"], note=name)
    user.post(f"{image}/members", member=user.project_id)
    image_id = id_in(image)
    fields = ["image_id", "imageRef", "rescue_image_ref"]
    return dict.fromkeys(fields, image_id) | {
        "tag": "tag",
        "images/path": "/name",
        "namespace": "Skerry::Devices",
        "metadefs/name": "hw_disk_bus",
        "kind": "namespace",
    }
