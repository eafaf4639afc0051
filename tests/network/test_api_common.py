"""Networks, subnets and ports through the API."""

from tests.network.factories import (
    NETWORKS,
    SUBNETS,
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
