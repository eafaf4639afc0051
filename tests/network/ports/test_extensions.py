"""A port's DNS name, DHCP options, binding and SLAAC addresses, through the API."""

from tests.compute.factories import make_server
from tests.network.factories import NETWORKS, PORTS, SUBNETS, make_port, make_subnet, public_subnet

SLAAC = {"ip_version": 6, "ipv6_address_mode": "slaac", "ipv6_ra_mode": "slaac"}


def test_names_and_options_that_would_not_work_are_refused(cloud):
    demo, subnet = cloud.demo, make_subnet(cloud.demo)
    port = f"{PORTS}/{make_port(demo, subnet)['id']}"
    for name in ("a b", "a\n", "-a", "x" * 64, "wpad", "a.example.org.", "host-10-0-0-9", "\u212a"):
        assert "'dns_name'" in demo.refused(400, "PUT", port, port={"dns_name": name})
    network = f"{NETWORKS}/{subnet['network_id']}"
    assert "'dns_domain'" in demo.refused(400, "PUT", network, network={"dns_domain": "a/b."})
    for name, value in (
        ("tag:x,bootfile-name", "a"),
        ("53", "1"),
        ("bootfile-name", "a\nb"),
        ("bootfile-name", "é" * 200),
        ("ntp-server", "fd00::1"),
        ("ntp-server", "clock"),
        ("mtu", "1"),
        ("domain-search", "a,,b"),
    ):
        options = [{"opt_name": name, "opt_value": value}]
        assert f"'{name}'" in demo.refused(400, "PUT", port, port={"extra_dhcp_opts": options})


def test_slaac_addresses_follow_the_subnet_and_the_mac_address(cloud):
    demo, subnet = cloud.demo, make_subnet(cloud.demo)
    port = f"{PORTS}/{make_port(demo, subnet, mac_address='02:00:00:00:00:01')['id']}"

    def held():
        return {each["ip_address"] for each in demo.get(port)["fixed_ips"]}

    six = SLAAC | {"network_id": subnet["network_id"], "cidr": "fd00::/64"}
    assert "/64" in demo.refused(400, "POST", SUBNETS, subnet=six | {"cidr": "fd00::/80"})
    six = demo.post(SUBNETS, subnet=six)
    assert held() == {"10.0.0.2", "fd00::ff:fe00:1"}
    assert "'manager'" in demo.refused(403, "PUT", port, port={"mac_address": "02:00:00:00:00:02"})
    cloud.admin.put(port, port={"mac_address": "02:00:00:00:00:02"})
    assert held() == {"10.0.0.2", "fd00::ff:fe00:2"}
    assert "SLAAC" in demo.refused(
        400, "PUT", port, port={"fixed_ips": [{"ip_address": "fd00::9"}]}
    )
    demo.remove(f"{SUBNETS}/{six['id']}")
    assert held() == {"10.0.0.2"}


def test_an_administrator_sees_the_host_of_a_servers_port(cloud):
    port = make_port(cloud.demo, make_subnet(cloud.demo), **{"binding:vnic_type": "normal"})
    server = make_server(cloud.demo, networks=[{"port": port["id"]}])
    host = cloud.admin.get(server)["OS-EXT-SRV-ATTR:host"]
    (shown,) = cloud.admin.get(PORTS, **{"binding:host_id": host})
    assert (shown["id"], shown["binding:host_id"]) == (port["id"], host)
    assert "binding:host_id" not in cloud.demo.get(f"{PORTS}/{port['id']}")


def test_what_only_a_networks_owner_or_an_administrator_may_set(cloud):
    port = {"network_id": public_subnet(cloud.demo)["network_id"]}
    for name, value in (("device_owner", "network:dhcp"), ("binding:host_id", "a")):
        assert name in cloud.demo.refused(403, "POST", PORTS, port=port | {name: value})
