"""Routers and floating IPs through the API."""

import pytest

from tests.network.factories import (
    FLOATING_IPS,
    PORTS,
    ROUTERS,
    SUBNETS,
    forward,
    make_floating_ip,
    make_port,
    make_router,
    make_subnet,
    public_subnet,
)


@pytest.fixture
def public(cloud):
    return {"floating_network_id": public_subnet(cloud.demo)["network_id"]}


def test_a_router_holds_its_subnets_until_they_are_removed(cloud):
    demo = cloud.demo
    path = f"{ROUTERS}/{make_router(demo, subnet := make_subnet(demo), gateway=True)['id']}"
    add = f"{path}/add_router_interface"
    assert "already has a port" in demo.refused(400, "PUT", add, subnet_id=subnet["id"])
    for cidr in ("10.0.0.0/16", "172.24.4.128/25"):
        assert "overlaps" in demo.refused(400, "PUT", add, subnet_id=make_subnet(demo, cidr)["id"])
    demo.refused(409, "DELETE", path)
    demo.refused(409, "DELETE", f"{SUBNETS}/{subnet['id']}")
    demo.put(f"{path}/remove_router_interface", subnet_id=subnet["id"])
    demo.refused(404, "PUT", f"{path}/remove_router_interface", subnet_id=subnet["id"])
    demo.request("DELETE", path)
    assert demo.get(PORTS) == []


def test_a_tenants_router_cannot_send_as_others_on_a_shared_network(cloud):
    demo, subnet = cloud.demo, public_subnet(cloud.demo)
    path = f"{ROUTERS}/{make_router(demo)['id']}"
    demo.refused(403, "PUT", f"{path}/add_router_interface", subnet_id=subnet["id"])
    demo.refused(403, "PUT", f"{path}/add_router_interface", port_id=make_port(demo, subnet)["id"])
    for claim in ({"enable_snat": False}, {"external_fixed_ips": [{"ip_address": "172.24.4.9"}]}):
        info = {"network_id": subnet["network_id"]} | claim
        demo.refused(403, "PUT", path, router={"external_gateway_info": info})


def test_restating_a_gateway_keeps_its_address(cloud):
    router = make_router(cloud.demo, gateway=True)
    make_port(cloud.demo, public_subnet(cloud.demo))
    info = router["external_gateway_info"]
    for restated in (info, {"network_id": info["network_id"]}):
        reply = cloud.demo.put(
            f"{ROUTERS}/{router['id']}", router={"external_gateway_info": restated}
        )
        assert reply["router"]["external_gateway_info"] == info


def test_a_route_needs_a_neighbour_as_its_next_hop(cloud):
    demo = cloud.demo
    path = f"{ROUTERS}/{make_router(demo, subnet := make_subnet(demo))['id']}"
    for hop in ("10.9.0.1", subnet["gateway_ip"]):
        routes = [{"destination": "10.5.0.0/16", "nexthop": hop}]
        assert "neighbour" in demo.refused(400, "PUT", path, router={"routes": routes})
    demo.put(path, router={"routes": [{"destination": "10.5.0.0/16", "nexthop": "10.0.0.5"}]})
    demo.refused(409, "PUT", f"{path}/remove_router_interface", subnet_id=subnet["id"])


def test_a_floating_ip_needs_a_router_and_holds_it(cloud, public):
    demo = cloud.demo
    port = make_port(demo, subnet := make_subnet(demo))
    new = public | {"port_id": port["id"]}
    assert "No router" in demo.refused(404, "POST", FLOATING_IPS, floatingip=new)
    router = make_router(demo, subnet, gateway=True)
    floating = demo.post(FLOATING_IPS, floatingip=new)
    assert (floating["router_id"], floating["fixed_ip_address"]) == (router["id"], "10.0.0.2")
    assert "already has" in demo.refused(409, "POST", FLOATING_IPS, floatingip=new)
    path = f"{ROUTERS}/{router['id']}"
    demo.refused(409, "PUT", path, router={"external_gateway_info": {}})
    demo.refused(409, "PUT", f"{path}/remove_router_interface", subnet_id=subnet["id"])

    demo.request("DELETE", f"{PORTS}/{port['id']}")
    assert [each["port_id"] for each in demo.get(FLOATING_IPS, status="DOWN")] == [None]
    demo.request("DELETE", f"{FLOATING_IPS}/{floating['id']}")
    assert demo.get(PORTS, device_owner="network:floatingip") == []


def test_a_floating_ip_serves_only_its_own_project(cloud, public):
    port = make_port(cloud.demo, subnet := make_subnet(cloud.demo))
    make_router(cloud.demo, subnet, gateway=True)
    cloud.stranger.refused(404, "POST", FLOATING_IPS, floatingip=public | {"port_id": port["id"]})
    chosen = public | {"floating_ip_address": "172.24.4.99"}
    cloud.demo.refused(403, "POST", FLOATING_IPS, floatingip=chosen)
    assert cloud.admin.post(FLOATING_IPS, floatingip=chosen)["floating_ip_address"] == "172.24.4.99"


def test_a_router_that_cannot_be_built_says_why_and_is_tried_again(cloud):
    cloud.fault("network.build")
    router = make_router(cloud.demo, gateway=True)
    cloud.run_periodic()
    assert cloud.demo.get(f"{ROUTERS}/{router['id']}")["status"] == "ERROR"
    assert cloud.demo.messages(router["id"]) == ["An injected fault failed network.build."]
    assert [each.problem for each in cloud.audit().findings] == ["missing"]
    cloud.admin.clear_faults()
    cloud.run_periodic()
    assert cloud.demo.get(f"{ROUTERS}/{router['id']}")["status"] == "ACTIVE"


def test_a_floating_ip_has_a_router_while_it_forwards_ports(cloud):
    demo, subnet = cloud.demo, make_subnet(cloud.demo)
    router, port = make_router(demo, subnet, gateway=True), make_port(demo, subnet)
    floating = make_floating_ip(demo)
    path = f"{FLOATING_IPS}/{floating['id']}"
    forward(demo, floating, port, "80:82", "90:92")
    assert demo.get(path)["router_id"] == router["id"]
    assert len(demo.get(f"{path}/port_forwardings", external_port_range="80:82")) == 1
    for fields, cause in (
        ({"external_port": 82, "internal_port": 1}, "already has"),
        ({"external_port_range": "1:3", "internal_port_range": "1:2"}, "as long as"),
        ({"external_port_range": "3:1", "internal_port": 1}, "FIRST:LAST"),
        ({"internal_port": 1}, "'external_port'"),
    ):
        body = {"port_forwarding": fields | {"internal_port_id": port["id"]}}
        assert cause in demo.refused(400, "POST", f"{path}/port_forwardings", **body)
    demo.refused(409, "PUT", path, floatingip={"port_id": port["id"]})
    removal = f"{ROUTERS}/{router['id']}/remove_router_interface"
    demo.refused(409, "PUT", removal, subnet_id=subnet["id"])
    demo.remove(f"{PORTS}/{port['id']}")
    assert (demo.get(path)["router_id"], demo.get(path)["port_forwardings"]) == (None, [])


def test_single_routes_are_added_and_removed(cloud):
    router = f"{ROUTERS}/{make_router(cloud.demo, make_subnet(cloud.demo))['id']}"
    one, two = ({"destination": f"10.{n}.0.0/24", "nexthop": "10.0.0.9"} for n in (1, 2))
    for verb, routes, left in (
        ("add", [one], [one]),
        ("add", [two, two], [one, two]),
        ("remove", [one], [two]),
    ):
        changed = cloud.demo.put(f"{router}/{verb}_extraroutes", router={"routes": routes})
        assert changed["router"]["routes"] == left
