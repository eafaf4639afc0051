"""Sharing with single projects."""

from tests.network import factories as make
from tests.network.factories import GROUPS, NETWORKS, POLICIES, PORTS, ROUTERS, share


def test_a_network_is_shared_with_one_project_for_as_long_as_it_uses_it(cloud):
    demo, partner, subnet = cloud.demo, cloud.stranger, make.make_subnet(cloud.demo)
    network = f"{NETWORKS}/{subnet['network_id']}"
    partner.refused(404, "GET", network)
    policy = share(demo, "network", subnet["network_id"], partner.project_id)
    assert (partner.get(network)["shared"], demo.get(network)["shared"]) == (True, False)
    assert [each["name"] for each in partner.get(NETWORKS, shared="true")] == ["public", "net"]
    partner.refused(403, "PUT", network, network={"name": "mine"})
    partner.refused(404, "DELETE", policy)
    onward = {"object_type": "network", "object_id": subnet["network_id"], "target_tenant": "third"}
    partner.refused(403, "POST", POLICIES, rbac_policy=onward | {"action": "access_as_shared"})

    port = f"{PORTS}/{make.make_port(partner, subnet)['id']}"
    assert "depend on" in demo.refused(409, "DELETE", policy)
    demo.refused(409, "PUT", policy, rbac_policy={"target_tenant": "third"})
    demo.refused(403, "PUT", policy, rbac_policy={"target_tenant": "*"})
    demo.refused(403, "PUT", port, port={"name": "mine"})
    demo.remove(port)  # A network's owner may.
    demo.remove(policy)
    partner.refused(404, "GET", network)


def test_the_flags_of_a_network_are_policies_for_every_project(cloud):
    admin = cloud.admin
    network_id = admin.post(NETWORKS, network={"shared": True, "router:external": True})["id"]
    policies = admin.get(POLICIES, object_id=network_id, target_tenant="*")
    assert [each["action"] for each in policies] == ["access_as_shared", "access_as_external"]
    for policy in policies:
        admin.remove(f"{POLICIES}/{policy['id']}")
    shown = admin.get(f"{NETWORKS}/{network_id}")
    assert (shown["shared"], shown["router:external"]) == (False, False)
    share(admin, "network", network_id, "*")
    assert cloud.demo.get(f"{NETWORKS}/{network_id}")["shared"]
    admin.remove(f"{NETWORKS}/{network_id}")
    assert admin.get(POLICIES, object_id=network_id) == []


def test_a_network_is_external_only_for_those_who_are_named(cloud):
    network_id = make.make_subnet(cloud.admin, "192.0.2.0/24")["network_id"]
    policy = share(cloud.admin, "network", network_id, cloud.demo.project_id, "access_as_external")
    share(cloud.admin, "network", network_id, cloud.stranger.project_id)
    router = {"external_gateway_info": {"network_id": network_id}}
    assert "not an external" in cloud.stranger.refused(400, "POST", ROUTERS, router=router)
    cloud.demo.post(ROUTERS, router=router)
    cloud.demo.refused(404, "POST", PORTS, port={"network_id": network_id})
    cloud.admin.refused(409, "DELETE", policy)


def test_a_shared_security_group_is_used_and_not_changed(cloud):
    partner, group = cloud.stranger, make.make_group(cloud.demo)
    policy = share(cloud.demo, "security_group", group["id"], partner.project_id)
    make.make_port(partner, make.make_subnet(partner), security_groups=[group["id"]])
    rule = {"security_group_id": group["id"], "direction": "ingress"}
    partner.refused(403, "POST", make.RULES, security_group_rule=rule)
    partner.refused(403, "DELETE", f"{GROUPS}/{group['id']}")
    cloud.demo.refused(409, "DELETE", policy)
