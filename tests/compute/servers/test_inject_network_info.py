"""Bringing a server's config drive up to date."""

import json

import pytest

from tests.compute.factories import make_server
from tests.network.factories import make_subnet


def test_the_drive_gets_the_present_settings_of_the_network(cloud, drives):
    subnet = make_subnet(cloud.demo, enable_dhcp=False)
    server = make_server(cloud.demo, networks=[{"uuid": subnet["network_id"]}])
    changes = {"dns_nameservers": ["192.0.2.53"]}
    cloud.demo.put(f"/network/v2.0/subnets/{subnet['id']}", subnet=changes)
    cloud.admin.act(server, "injectNetworkInfo")
    told = [json.loads(each["/openstack/latest/network_data.json"])["services"] for each in drives]
    assert [{"type": "dns", "address": "192.0.2.53"} in each for each in told] == [False, True]


@pytest.mark.settings("compute.force_config_drive=false")
def test_a_server_with_no_drive_is_refused(cloud):
    path = f"{make_server(cloud.demo)}/action"
    assert "no config drive" in cloud.admin.refused(409, "POST", path, injectNetworkInfo=None)
