"""What a real guest sees of its network."""

import pytest

from skerry.cli.client import until
from tests.compute.factories import await_console, make_server
from tests.image.factories import make_image
from tests.network.factories import PORTS, SUBNETS, allow, make_group, make_subnet
from tests.support.scenarios import id_in

SCRIPT = """#!/bin/sh
ip route
echo SERVING
while true; do echo hello | nc -l -p 7000; done
"""


@pytest.mark.slow
def test_a_guest_takes_its_lease_and_is_reached_once_a_rule_allows(host, demo, guest_image):
    subnet = make_subnet(demo)
    demo.put(f"{SUBNETS}/{subnet['id']}", subnet={"name": "a,b\nc=d"})
    image = id_in(make_image(demo, guest_image.read_bytes()))
    server = make_server(demo, SCRIPT, imageRef=image, networks=[{"uuid": subnet["network_id"]}])
    (port,) = demo.get(PORTS, device_id=id_in(server))
    address = port["fixed_ips"][0]["ip_address"]
    assert "default via 10.0.0.1" in await_console(demo, server, "SERVING")

    client = host(subnet, port_security_enabled=False)
    assert not client.pings(address, expected=False)
    allow(demo, group := make_group(demo), "icmp")
    demo.put(f"{PORTS}/{port['id']}", port={"security_groups": [group["id"]]})
    assert client.pings(address, expected=True)
    allow(demo, group, "tcp", 7000, 7000)
    until(lambda: (near := client.socket()).connect_ex((address, 7000)) == 0 and near.recv(5), "nc")
