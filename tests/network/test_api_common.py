"""Networks, subnets and ports through the API."""

from tests.network.factories import (
    ADDRESS_GROUPS,
    FLOATING_IPS,
    NETWORKS,
    PORTS,
    ROUTERS,
    RULES,
    SUBNETS,
    allow,
    forward,
    make_floating_ip,
    make_group,
    make_port,
    make_router,
    make_subnet,
    public_subnet,
)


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


def test_a_change_that_expects_another_revision_is_refused(cloud):
    demo = cloud.demo
    network = f"{NETWORKS}/{make_subnet(demo)['network_id']}"
    assert demo.get(network)["revision_number"] == 2  # Its subnet was the second.

    def status(method, revision):
        headers = {"If-Match": f"revision_number={revision}"}
        return demo.http.request(method, network, headers=headers, json={"network": {}}).status_code

    assert [status("PUT", 1), status("PUT", 2), status("PUT", "x")] == [412, 200, 400]
    assert [status("DELETE", 2), status("DELETE", 3)] == [412, 204]


def test_pages_link_both_ways(cloud):
    cloud.demo.post(NETWORKS, networks=[{"name": name} for name in "abcde"])

    def page(url):
        reply = cloud.demo.send("GET", url[url.index(NETWORKS) :]).json()
        links = {link["rel"]: link["href"] for link in reply["networks_links"]}
        return "".join(each["name"] for each in reply["networks"]), links

    first, links = page(f"{NETWORKS}?limit=2&shared=false")
    second, links = page(links["next"])
    last, links = page(links["next"])
    assert (first, second, last, set(links)) == ("ab", "cd", "e", {"previous"})
    back, links = page(links["previous"])
    assert (back, page(links["previous"])[0], page(links["next"])[0]) == ("cd", "ab", "e")


def test_filters_of_what_is_no_column(cloud):
    make_router(cloud.admin)
    for path, matching, other in (
        (NETWORKS, "status=ACTIVE", "status=DOWN"),
        (NETWORKS, "admin_state_up=True", "admin_state_up=False"),
        (NETWORKS, "provider:network_type=local", "provider:network_type=flat"),
        (NETWORKS, "changed_since=2020-01-01T00:00:00Z", "changed_since=2999-01-01T00:00:00Z"),
        (ROUTERS, "status=ACTIVE", "status=ERROR"),
        ("/network/v2.0/availability_zones", "resource=router", "resource=port"),
    ):
        found = [len(cloud.admin.get(f"{path}?{query}")) for query in (matching, other)]
        assert found == [1, 0], matching


def test_a_create_takes_the_unknown_keys_that_the_first_release_took(cloud):
    demo, odd = cloud.demo, {"colour": "red"}
    outside = public_subnet(demo)["network_id"]
    demo.post(NETWORKS, network=odd)
    make_port(demo, make_subnet(demo, **odd), **odd)
    demo.post(ROUTERS, router=odd | {"external_gateway_info": odd | {"network_id": outside}})
    demo.post(FLOATING_IPS, floatingip=odd | {"floating_network_id": outside})
    allow(demo, make_group(demo, **odd), "tcp", **odd)


def test_an_extension_or_a_zone_that_is_not_served_is_refused(cloud):
    assert "'ha'" in cloud.demo.refused(400, "POST", ROUTERS, router={"ha": True})
    hinted = {"availability_zone_hints": ["far"]}
    assert "zone far" in cloud.demo.refused(404, "POST", ROUTERS, router=hinted)


def test_ip_availability_counts_pools_and_addresses(cloud):
    subnet = make_subnet(cloud.demo)
    six = {"network_id": subnet["network_id"], "cidr": "fd00::/56", "ip_version": 6}
    cloud.demo.post(SUBNETS, subnet=six)
    make_port(cloud.demo, subnet)
    path = "/network/v2.0/network-ip-availabilities"
    (four,) = cloud.admin.get(path, network_id=subnet["network_id"], ip_version=4)
    assert (four["total_ips"], four["used_ips"]) == (253, 1)
    both = cloud.admin.get(f"{path}/{subnet['network_id']}")
    assert (both["total_ips"], both["used_ips"]) == (253 + 2**72 - 2, 2)


def test_an_error_has_the_name_of_neutrons_exception(cloud):
    demo, subnet = cloud.demo, make_subnet(cloud.demo, "10.0.0.0/30")
    port, router = make_port(demo, subnet), make_router(demo, subnet)
    rule = {"security_group_id": port["security_groups"][0], "direction": "egress"}
    quota = {"quota": {"router": 1}}
    cloud.admin.put(f"/network/v2.0/quotas/{demo.project_id}", **quota)

    def on_network(**fields):
        return {"port": {"network_id": subnet["network_id"]} | fields}

    for name, (method, path, body) in {
        "NetworkNotFound": ("GET", f"{NETWORKS}/{port['id']}", {}),
        "FloatingIPNotFound": ("GET", f"{FLOATING_IPS}/{port['id']}", {}),
        "NetworkInUse": ("DELETE", f"{NETWORKS}/{subnet['network_id']}", {}),
        "SubnetInUse": ("DELETE", f"{SUBNETS}/{subnet['id']}", {}),
        "RouterInUse": ("DELETE", f"{ROUTERS}/{router['id']}", {}),
        "IpAddressGenerationFailure": ("POST", PORTS, on_network()),
        "IpAddressAlreadyAllocated": ("POST", PORTS, on_network(fixed_ips=port["fixed_ips"])),
        "MacAddressInUse": ("POST", PORTS, on_network(mac_address=port["mac_address"])),
        "SecurityGroupRuleExists": ("POST", RULES, {"security_group_rule": rule}),
        "OverQuota": ("POST", ROUTERS, {"router": {}}),
        "PolicyNotAuthorized": ("PUT", f"/network/v2.0/quotas/{demo.project_id}", quota),
        "HTTPBadRequest": ("POST", ROUTERS, {"router": {"name": []}}),
    }.items():
        assert demo.send(method, path, **body).json()["NeutronError"]["type"] == name


def test_texts_may_be_as_long_as_in_neutron(cloud):
    demo, subnet = cloud.demo, make_subnet(cloud.demo)
    make_router(demo, subnet, gateway=True)
    port, group = make_port(demo, subnet), demo.post(ADDRESS_GROUPS, address_group={})
    for path, key, name, longest in [
        (f"{PORTS}/{port['id']}", "port", "name", 255),
        (f"{PORTS}/{port['id']}", "port", "description", 255),
        (f"{ADDRESS_GROUPS}/{group['id']}", "address_group", "description", 1024),
        (
            forward(demo, make_floating_ip(demo), port, 80, 80),
            "port_forwarding",
            "description",
            1024,
        ),
    ]:
        assert demo.put(path, **{key: {name: "x" * longest}})[key][name] == "x" * longest
        demo.refused(400, "PUT", path, **{key: {name: "x" * (longest + 1)}})
    domain = ".".join(["d" * 63, "e" * 63, "f" * 61, ""])
    demo.put(f"{NETWORKS}/{subnet['network_id']}", network={"dns_domain": domain})
    demo.put(f"{PORTS}/{port['id']}", port={"dns_name": f"{'h' * 63}.{domain}"})
