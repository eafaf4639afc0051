"""Ports and their addresses."""

import pytest

from tests.compute.factories import make_server
from tests.network.factories import (
    GROUPS,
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
    changed = cloud.admin.put(
        path, port={"fixed_ips": fixed_ips, "mac_address": "02:AB:00:00:00:01"}
    )["port"]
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


def test_only_the_owner_of_a_network_moves_a_port_to_another_subnet(cloud):
    public = public_subnet(cloud.demo)
    other = {"network_id": public["network_id"], "cidr": "10.7.0.0/24"}
    elsewhere = [{"subnet_id": cloud.admin.post(SUBNETS, subnet=other)["id"]}]
    port = make_port(cloud.demo, public, fixed_ips=[{"subnet_id": public["id"]}])
    path = f"{PORTS}/{port['id']}"
    for fixed_ips in (elsewhere, []):
        cloud.demo.refused(403, "PUT", path, port={"fixed_ips": fixed_ips})
    cloud.demo.put(path, port={"fixed_ips": port["fixed_ips"]})
    cloud.admin.put(path, port={"fixed_ips": elsewhere})


def test_a_port_cannot_join_another_projects_group(cloud):
    port = {"network_id": make_subnet(cloud.demo)["network_id"]}
    port["security_groups"] = [make_group(cloud.stranger)["id"]]
    cloud.demo.refused(404, "POST", PORTS, port=port)
