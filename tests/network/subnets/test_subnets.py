"""Creating and updating subnets."""

import pytest

from tests.network.factories import NETWORKS, PORTS, SUBNETS, make_port, make_router, make_subnet
from tests.network.ports.test_ports import ips


def test_a_subnet_changes_its_pools_gateway_and_options(cloud):
    demo = cloud.demo
    path = f"{SUBNETS}/{(subnet := make_subnet(demo))['id']}"
    assert "holds the gateway" in demo.refused(409, "PUT", path, subnet={"gateway_ip": "10.0.0.9"})
    changes = {
        "gateway_ip": "10.0.0.9",
        "allocation_pools": [{"start": "10.0.0.100", "end": "10.0.0.100"}],
        "dns_nameservers": ["10.0.0.53"],
        "host_routes": [{"destination": "10.5.0.0/16", "nexthop": "10.0.0.5"}],
        "enable_dhcp": False,
    }
    assert demo.put(path, subnet=changes)["subnet"].items() >= changes.items()
    assert ips(make_port(demo, subnet)) == ["10.0.0.100"]
    assert "No more IP" in demo.refused(
        409, "POST", PORTS, port={"network_id": subnet["network_id"]}
    )
    make_router(demo, subnet)
    assert "in use by a router" in demo.refused(409, "PUT", path, subnet={"gateway_ip": None})
    assert "cidr" in demo.refused(400, "PUT", path, subnet={"cidr": "10.0.0.0/16"})


@pytest.mark.parametrize(
    "fields",
    [
        {"cidr": "10.0.0.0"},
        {"cidr": "224.0.0.0/24"},
        {"cidr": "fd00::/64"},
        {"ip_version": 5},
        {"gateway_ip": "10.0.0.255"},
        {"dns_nameservers": ["10.0.0.1\ndhcp-script=/bin/true"]},
        {"dns_nameservers": ["fe80::1%x,y"]},
        {"host_routes": [{"destination": "10.1.0.0/16", "nexthop": "fd00::1"}]},
        {"allocation_pools": [{"start": "10.0.0.9", "end": "10.0.0.8"}]},
        {"ipv6_address_mode": "slaac"},
    ],
)
def test_a_wrong_subnet_is_refused(cloud, fields):
    network = cloud.demo.post(NETWORKS, network={"name": "net"})
    subnet = {"network_id": network["id"], "cidr": "10.0.0.0/24"} | fields
    cloud.demo.refused(400, "POST", SUBNETS, subnet=subnet)
