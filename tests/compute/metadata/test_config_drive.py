"""Which servers get a config drive, and what it says of their networks."""

import json

import pytest

from tests.compute.factories import make_server
from tests.compute.helpers import new_image
from tests.network.factories import make_subnet


@pytest.mark.settings("compute.force_config_drive=false")
def test_a_config_drive_can_be_left_to_the_request_and_the_image(cloud, started):
    insisting = {"imageRef": new_image(cloud, img_config_drive="mandatory")}
    for fields, has_one in (({}, False), ({"config_drive": "True"}, True), (insisting, True)):
        view = cloud.demo.get(make_server(cloud.demo, **fields))
        assert (bool(view["config_drive"]), started[-1].devices.config_drive) == (has_one, has_one)


def test_an_ipv6_address_has_the_type_of_its_subnets_mode(cloud, drives):
    modes = [None, "slaac", "dhcpv6-stateless", "dhcpv6-stateful"]
    subnets = (
        make_subnet(cloud.demo, "fd00::/64", ip_version=6, ipv6_address_mode=each) for each in modes
    )
    make_server(cloud.demo, networks=[{"uuid": each["network_id"]} for each in subnets])
    networks = json.loads(drives[0]["/openstack/latest/network_data.json"])["networks"]
    assert [each["type"] for each in networks] == [
        "ipv6",
        "ipv6_slaac",
        "ipv6_dhcpv6-stateless",
        "ipv6_dhcpv6-stateful",
    ]
