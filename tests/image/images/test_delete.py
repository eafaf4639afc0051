"""Deleting an image."""

from tests.image.factories import IMAGES, make_image, patch
from tests.support.scenarios import id_in


def test_a_protected_image_stays_and_a_deleted_ones_id_is_never_reused(cloud):
    path = make_image(cloud.demo, protected=True)
    cloud.demo.refused(403, "DELETE", path)
    patch(cloud.demo, path, {"op": "replace", "path": "/protected", "value": False})
    cloud.demo.remove(path)
    cloud.settle()
    cloud.stranger.refused(409, "POST", IMAGES, id=id_in(path))
