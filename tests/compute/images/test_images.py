"""Nova's proxy for images."""

from tests.compute.factories import at, at_rest, make_server
from tests.compute.helpers import COMPUTE
from tests.support.scenarios import id_in

IMAGES = f"{COMPUTE}/images"


def test_a_snapshot_is_found_by_its_server_and_deleted(cloud):
    user, server = cloud.demo, make_server(cloud.demo)
    image_id = at(user, "2.45").act(server, "createImage", {"name": "copy"})
    at_rest(user, server)
    assert len(user.get(IMAGES, status="ACTIVE")) == 2
    for query in ({"server": server}, {"type": "snapshot"}, {"property-image_type": "snapshot"}):
        assert [each["id"] for each in user.get(f"{IMAGES}/detail", **query)] == [image_id]
    view = user.get(path := f"{IMAGES}/{image_id}")
    assert (view["status"], view["progress"], view["server"]["id"]) == (
        "ACTIVE",
        100,
        id_in(server),
    )
    cloud.stranger.refused(404, "GET", path)
    user.remove(path)
    user.refused(404, "GET", f"/image/v2/images/{image_id}")
