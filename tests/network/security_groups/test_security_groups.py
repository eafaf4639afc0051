"""Security groups through the API."""

import pytest

from tests.network.factories import GROUPS, PORTS, RULES, allow, make_group, make_port, make_subnet


def test_each_project_has_a_default_group_that_admits_itself(cloud):
    (group,) = cloud.new_user("reader", cloud.demo.project_id).get(GROUPS)
    rules = [(r["direction"], r["remote_group_id"]) for r in group["security_group_rules"]]
    assert rules == [("egress", None)] * 2 + [("ingress", group["id"])] * 2
    path = f"{GROUPS}/{group['id']}"
    cloud.demo.refused(409, "DELETE", path)
    cloud.demo.refused(409, "PUT", path, security_group={"name": "other"})
    cloud.demo.refused(409, "POST", GROUPS, security_group={"name": "Default"})
    assert cloud.stranger.get(GROUPS, project_id=cloud.demo.project_id) == []
    assert cloud.admin.get(GROUPS, project_id="nobody") == []


def test_a_group_goes_with_the_rules_that_name_it_once_no_port_is_in_it(cloud):
    demo = cloud.demo
    web, database = make_group(demo), make_group(demo)
    rule = allow(demo, database, "tcp", remote_group_id=web["id"])
    port = make_port(demo, make_subnet(demo), security_groups=[web["id"].upper()])
    assert [each["id"] for each in demo.get(PORTS, security_groups=web["id"])] == [port["id"]]
    demo.refused(409, "DELETE", f"{GROUPS}/{web['id']}")
    demo.refused(409, "PUT", f"{PORTS}/{port['id']}", port={"port_security_enabled": False})
    demo.put(f"{PORTS}/{port['id']}", port={"security_groups": []})
    demo.request("DELETE", f"{GROUPS}/{web['id']}")
    demo.refused(404, "GET", f"{RULES}/{rule['id']}")


def test_a_rule_is_a_duplicate_however_it_is_spelt(cloud):
    group = make_group(cloud.demo)
    first = allow(cloud.demo, group, "TCP", "22", 22)
    again = {"security_group_id": group["id"], "direction": "ingress", "protocol": 6}
    again |= {"port_range_min": 22, "port_range_max": 22, "remote_ip_prefix": "0.0.0.0/0"}
    assert first["id"] in cloud.demo.refused(409, "POST", RULES, security_group_rule=again)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"protocol": "tcp; flush ruleset"}, "'protocol' must be"),
        ({"protocol": 256}, "'protocol' must be"),
        ({"protocol": "ipv6-icmp"}, "needs the ethertype IPv6"),
        ({"protocol": "gre", "port_range_min": 1, "port_range_max": 1}, "has ports"),
        ({"protocol": "udp", "port_range_min": 0, "port_range_max": 9}, "port 0"),
        ({"protocol": "udp", "port_range_min": 9}, "both ends"),
        ({"protocol": "icmp", "port_range_min": 256}, "ICMP type"),
        ({"remote_ip_prefix": "10.0.0.0/8 accept"}, "CIDR"),
        ({"remote_ip_prefix": "::/0"}, "ethertype"),
        ({"remote_address_group_id": "x", "remote_ip_prefix": "10.0.0.0/8"}, "one of"),
    ],
)
def test_a_wrong_rule_is_refused(cloud, fields, complaint):
    rule = {"security_group_id": make_group(cloud.demo)["id"], "direction": "ingress"} | fields
    assert complaint in cloud.demo.refused(400, "POST", RULES, security_group_rule=rule)


def test_a_rule_cannot_name_another_projects_group(cloud):
    own, foreign = make_group(cloud.demo)["id"], make_group(cloud.stranger)["id"]
    for group_id, remote_id in ((own, foreign), (foreign, own)):
        rule = {"security_group_id": group_id, "direction": "ingress", "remote_group_id": remote_id}
        cloud.demo.refused(404, "POST", RULES, security_group_rule=rule)
