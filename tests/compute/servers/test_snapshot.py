"""What is left of a server's snapshot when it fails or is interrupted."""

import pytest

from tests.compute.factories import (
    make_server,
    take,
)
from tests.compute.helpers import (
    ACTION_BODIES,
    HOST,
    images_named,
)
from tests.image.factories import IMAGES
from tests.support.scenarios import id_in


@pytest.mark.parametrize("action", ["shelve", "createImage"])
def test_a_failed_capture_leaves_no_image_and_a_running_guest(cloud, action):
    server = make_server(cloud.demo)
    cloud.fault("compute.export")
    assert take(cloud.demo, server, action, ACTION_BODIES.get(action)) == "ACTIVE"
    assert (
        cloud.node.compute.hypervisor(cloud.admin.get(server)[HOST]).power(id_in(server))
        == "running"
    )
    assert len(cloud.demo.get(IMAGES)["images"]) == 1


def test_a_delete_takes_along_the_snapshot_that_was_never_made(cloud):
    server = make_server(cloud.demo)
    with cloud.paused():
        cloud.demo.act(server, "createImage", {"name": "copy"})
        cloud.demo.request("DELETE", server)
    cloud.settle()
    assert images_named(cloud, "copy") == []
