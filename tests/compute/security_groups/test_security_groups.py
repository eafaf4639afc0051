"""Nova's proxy for Neutron's security groups."""

from tests.compute.factories import make_server
from tests.network.factories import PORTS

GROUPS = "/compute/v2.1/os-security-groups"


def test_security_groups_are_neutrons_and_follow_the_servers_ports(cloud):
    def names(server):
        return [group["name"] for group in cloud.demo.get(server).get("security_groups", [])]

    assert [group["name"] for group in cloud.demo.get(GROUPS)] == ["default"]
    web = cloud.demo.post(GROUPS, security_group={"name": "web", "description": "open"})
    ping = {"parent_group_id": web["id"], "ip_protocol": "icmp", "from_port": -1, "to_port": -1}
    rule = cloud.demo.post("/compute/v2.1/os-security-group-rules", security_group_rule=ping)
    assert rule == ping | {"id": rule["id"], "ip_range": {"cidr": "0.0.0.0/0"}, "group": {}}
    assert (
        cloud.demo.get(f"/network/v2.0/security-group-rules/{rule['id']}")["direction"] == "ingress"
    )

    server = make_server(cloud.demo)
    assert names(server) == ["default"]
    cloud.demo.act(server, "addSecurityGroup", {"name": "web"})
    cloud.demo.act(server, "removeSecurityGroup", {"name": "default"})
    assert cloud.demo.get(PORTS)[0]["security_groups"] == [web["id"]]
    assert cloud.demo.get(f"{server}/os-security-groups") == [web | {"rules": [rule]}]
    cloud.demo.refused(404, "POST", f"{server}/action", removeSecurityGroup={"name": "default"})
    assert "in use" in cloud.demo.refused(400, "DELETE", f"{GROUPS}/{web['id']}")
    assert names(make_server(cloud.demo, security_groups=[{"name": web["id"]}])) == ["web"]
    cloud.stranger.refused(404, "GET", f"{GROUPS}/{web['id']}")
