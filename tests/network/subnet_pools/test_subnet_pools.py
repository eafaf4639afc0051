"""Subnet pools, and the address scopes that they are in."""

from tests.network.factories import NETWORKS, POOLS, SCOPES, SUBNETS, make_pool


def request(user, pool, **fields):
    network = user.post(NETWORKS, network={})
    return {"network_id": network["id"], "subnetpool_id": pool["id"]} | fields


def test_subnets_take_free_ranges_within_a_projects_quota(cloud):
    demo = cloud.demo
    pool = make_pool(demo, "10.8.0.0/24", "10.8.1.0/24", default_prefixlen=26, default_quota=256)
    assert pool["prefixes"] == ["10.8.0.0/23"]
    asked = [{}, {"cidr": "10.8.1.0/25"}, {"prefixlen": 27}]
    made = [demo.post(SUBNETS, subnet=request(demo, pool, **each))["cidr"] for each in asked]
    assert made == ["10.8.0.0/26", "10.8.1.0/25", "10.8.0.64/27"]
    for status, fields, cause in (
        (409, {"cidr": "10.8.0.0/28"}, "not free"),
        (409, {"cidr": "10.9.0.0/28"}, "not free"),
        (409, {"prefixlen": 24}, "no free /24"),
        (409, {}, "256 addresses"),
        (400, {"prefixlen": 7}, "from 8 to 32"),
        (400, {"ip_version": 6}, "for IPv4"),
    ):
        assert cause in demo.refused(status, "POST", SUBNETS, subnet=request(demo, pool, **fields))

    path = f"{POOLS}/{pool['id']}"
    demo.refused(400, "DELETE", path)
    demo.refused(400, "PUT", path, subnetpool={"prefixes": ["10.8.0.0/24"]})
    demo.refused(409, "PUT", f"{path}/remove_prefixes", prefixes=["10.8.1.0/24"])
    left = demo.put(f"{path}/remove_prefixes", prefixes=["10.8.1.128/25"])
    assert left == {"prefixes": ["10.8.0.0/24", "10.8.1.0/25"]}


def test_the_default_pool_is_an_administrators(cloud):
    demo, fields = cloud.demo, {"is_default": True, "shared": True}
    for name in fields:
        demo.refused(403, "POST", POOLS, subnetpool={"prefixes": ["fd00::/48"], name: True})
    subnet = request(demo, {"id": None}, use_default_subnetpool=True, ip_version=6)
    assert "no default" in demo.refused(400, "POST", SUBNETS, subnet=subnet)
    make_pool(cloud.admin, "fd00::/48", **fields)
    assert [demo.post(SUBNETS, subnet=subnet)["cidr"] for _ in "ab"] == [
        "fd00::/64",
        "fd00:0:0:1::/64",
    ]


def test_the_pools_of_a_scope_do_not_overlap(cloud):
    demo = cloud.demo
    scope_id = demo.post(SCOPES, address_scope={"ip_version": 4})["id"]
    pool = make_pool(demo, "10.8.0.0/16", address_scope_id=scope_id, default_prefixlen=24)
    for status, prefix in ((409, "10.8.9.0/24"), (400, "fd00::/48")):
        other = {"prefixes": [prefix], "address_scope_id": scope_id}
        demo.refused(status, "POST", POOLS, subnetpool=other)
    subnet = demo.post(SUBNETS, subnet=request(demo, pool))
    (network,) = demo.get(NETWORKS, ipv4_address_scope=scope_id)
    assert (network["id"], network["ipv4_address_scope"]) == (subnet["network_id"], scope_id)
    unpooled = {"network_id": network["id"], "cidr": "10.9.0.0/24"}
    assert "one subnet pool" in demo.refused(400, "POST", SUBNETS, subnet=unpooled)
    demo.refused(409, "DELETE", f"{SCOPES}/{scope_id}")
