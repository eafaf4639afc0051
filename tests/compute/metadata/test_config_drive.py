"""Which servers get a config drive."""

import pytest

from tests.compute.factories import make_server
from tests.compute.helpers import new_image


@pytest.mark.settings("compute.force_config_drive=false")
def test_a_config_drive_can_be_left_to_the_request_and_the_image(cloud, started):
    insisting = {"imageRef": new_image(cloud, img_config_drive="mandatory")}
    for fields, has_one in (({}, False), ({"config_drive": "True"}, True), (insisting, True)):
        view = cloud.demo.get(make_server(cloud.demo, **fields))
        assert (bool(view["config_drive"]), started[-1].devices.config_drive) == (has_one, has_one)
