"""Networks, subnets and ports through the API."""

import pytest

from tests.compute.factories import make_server
from tests.network.factories import (
    GROUPS,
    NETWORKS,
    PORTS,
    SUBNETS,
    make_group,
    make_port,
    make_router,
    make_subnet,
    public_subnet,
)
from tests.support.scenarios import id_in


def ips(port):
    return [each["ip_address"] for each in port["fixed_ips"]]


def test_a_bulk_request_makes_all_or_nothing(cloud):
    demo = cloud.demo
    made = demo.post(NETWORKS, networks=[{"name": "a"}, {"name": "b"}])
    assert [each["name"] for each in made] == ["a", "b"]
    twice = [{"network_id": made[0]["id"], "cidr": "10.0.0.0/24"}] * 2
    assert "overlaps with another subnet" in demo.refused(400, "POST", SUBNETS, subnets=twice)
    assert demo.get(SUBNETS, network_id=made[0]["id"]) == []
    assert "1 to 500" in demo.refused(400, "POST", NETWORKS, networks=[{}] * 501)
    assert "Quota exceeded" in demo.refused(409, "POST", NETWORKS, networks=[{}] * 99)


def test_fields_narrow_lists_and_single_replies(cloud):
    (network,) = cloud.demo.get(f"{NETWORKS}?fields=id&fields=name, mtu&fields=unknown")
    assert network.keys() == {"id", "name", "mtu"}
    shown = cloud.demo.send("GET", f"{NETWORKS}/{network['id']}?fields=name")
    assert shown.json() == {"network": {"name": "public"}}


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


def test_a_port_has_an_address_of_each_family_and_changes_them(cloud):
    demo = cloud.demo
    four = make_subnet(demo)
    new = {"network_id": four["network_id"], "cidr": "FD00::/64", "ip_version": "6"}
    six = demo.post(SUBNETS, subnet=new)
    first, port = make_port(demo, four), make_port(demo, four)
    assert ips(port) == ["10.0.0.3", "fd00::3"]
    demo.request("DELETE", f"{PORTS}/{first['id']}")
    path = f"{PORTS}/{port['id']}"
    fixed_ips = [{"subnet_id": four["id"]}, {"ip_address": "10.0.0.50"}]
    changed = demo.put(path, port={"fixed_ips": fixed_ips, "mac_address": "02:AB:00:00:00:01"})[
        "port"
    ]
    assert (sorted(ips(changed)), changed["mac_address"]) == (
        ["10.0.0.3", "10.0.0.50"],
        "02:ab:00:00:00:01",
    )
    demo.request("DELETE", f"{SUBNETS}/{six['id']}")
    for clash in ({"mac_address": "02:ab:00:00:00:01"}, {"fixed_ips": fixed_ips[1:]}):
        assert "already" in demo.refused(
            409, "POST", PORTS, port={"network_id": four["network_id"]} | clash
        )
    assert [each["id"] for each in demo.get(PORTS, fixed_ips="ip_address_substr=0.5")] == [
        port["id"]
    ]


def test_a_port_in_use_keeps_its_device_and_its_mac_address(cloud):
    demo = cloud.demo
    (port,) = demo.get(PORTS, device_id=id_in(make_server(demo)))
    path, (default,) = f"{PORTS}/{port['id']}", demo.get(GROUPS, name="default")
    assert port["security_groups"] == [default["id"]]
    for changes in ({"device_id": "other"}, {"mac_address": "02:00:00:00:00:01"}):
        assert "in use" in demo.refused(409, "PUT", path, port=changes)
    demo.refused(409, "DELETE", path)
    assert demo.put(path, port={"name": "x", "device_id": port["device_id"]})["port"]["name"] == "x"

    (interface,) = demo.get(PORTS, device_id=make_router(demo, make_subnet(demo))["id"])
    demo.refused(409, "PUT", f"{PORTS}/{interface['id']}", port={"fixed_ips": []})


@pytest.mark.parametrize(
    "claim",
    [
        {"fixed_ips": [{"ip_address": "172.24.4.99"}]},
        {"mac_address": "02:00:00:00:00:01"},
        {"allowed_address_pairs": [{"ip_address": "172.24.4.99"}]},
        {"port_security_enabled": False, "security_groups": []},
    ],
)
def test_only_the_owner_of_a_network_chooses_addresses_on_it(cloud, claim):
    public = public_subnet(cloud.demo)
    cloud.demo.refused(403, "POST", PORTS, port={"network_id": public["network_id"]} | claim)
    port = make_port(cloud.demo, public)
    cloud.demo.refused(403, "PUT", f"{PORTS}/{port['id']}", port=claim)
    cloud.admin.put(f"{PORTS}/{port['id']}", port=claim)


def test_a_port_cannot_join_another_projects_group(cloud):
    port = {"network_id": make_subnet(cloud.demo)["network_id"]}
    port["security_groups"] = [make_group(cloud.stranger)["id"]]
    cloud.demo.refused(404, "POST", PORTS, port=port)


def test_an_external_network_is_listed_but_takes_no_tenant_port(cloud):
    cloud.demo.refused(403, "POST", NETWORKS, network={"router:external": "True"})
    network = cloud.admin.post(NETWORKS, network={"router:external": "<is> True"})
    assert network["id"] in [each["id"] for each in cloud.demo.get(NETWORKS)]
    cloud.demo.refused(404, "POST", PORTS, port={"network_id": network["id"]})
    cloud.demo.refused(403, "PUT", f"{NETWORKS}/{network['id']}", network={"name": "mine"})


def test_a_network_stays_shared_while_others_use_it(cloud):
    make_port(cloud.demo, public := public_subnet(cloud.demo))
    path = f"{NETWORKS}/{public['network_id']}"
    assert "'shared'" in cloud.admin.refused(409, "PUT", path, network={"shared": False})
    assert "exported" in cloud.admin.refused(409, "DELETE", path)


@pytest.mark.settings("network.providers.lan=br0")
def test_a_provider_serves_one_network(cloud):
    flat = {"provider:network_type": "flat", "provider:physical_network": "lan"}
    cloud.demo.refused(403, "POST", NETWORKS, network=flat)
    unknown = flat | {"provider:physical_network": "wan"}
    assert "providers: lan" in cloud.admin.refused(400, "POST", NETWORKS, network=unknown)
    cloud.admin.refused(400, "POST", NETWORKS, network=flat | {"provider:segmentation_id": 7})
    assert cloud.admin.post(NETWORKS, network=flat).items() >= flat.items()
    cloud.admin.refused(409, "POST", NETWORKS, network=flat)


def test_quotas_are_shown_set_and_enforced(cloud):
    path = f"/network/v2.0/quotas/{cloud.demo.project_id}"
    cloud.admin.put(path, quota={"network": "1", "force": True})
    make_subnet(cloud.demo)
    assert cloud.demo.get(f"{path}/details")["network"] == {"limit": 1, "used": 1, "reserved": 0}
    assert "Quota exceeded" in cloud.demo.refused(409, "POST", NETWORKS, network={"name": "more"})
    assert "no quota 'nets'" in cloud.admin.refused(400, "PUT", path, quota={"nets": 1})
    cloud.admin.request("DELETE", path)
    assert cloud.demo.get(path) == cloud.demo.get(f"{path}/default")
