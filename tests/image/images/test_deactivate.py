"""Deactivating an image."""

from tests.image.factories import BLANK, IMAGES, make_image
from tests.support.scenarios import id_in


def test_a_deactivated_image_gives_its_data_only_to_an_administrator(cloud):
    demo, path = cloud.demo, make_image(cloud.demo)
    for _ in range(2):
        demo.post(f"{path}/actions/deactivate")
    demo.refused(403, "GET", f"{path}/file")
    volume = {"size": 1, "imageRef": id_in(path)}
    assert "deactivated" in demo.refused(400, "POST", "/volume/v3/volumes", volume=volume)
    assert cloud.admin.request("GET", f"{path}/file").content == BLANK
    assert cloud.audit().findings == []
    demo.post(f"{path}/actions/reactivate")
    assert demo.request("GET", f"{path}/file").content == BLANK
    demo.refused(
        403, "POST", f"{IMAGES}/{demo.post(IMAGES, name='empty')['id']}/actions/deactivate"
    )
