"""Flavors, key pairs, metadata, quotas and security groups."""

import pytest
from cryptography.hazmat.primitives import serialization

from tests.compute.factories import SERVERS, make_server, request_server
from tests.network.factories import PORTS
from tests.support.scenarios import id_in

FLAVORS, KEY_PAIRS, QUOTAS, GROUPS = (
    f"/compute/v2.1/{name}"
    for name in ("flavors", "os-keypairs", "os-quota-sets", "os-security-groups")
)


def test_a_private_flavor_is_for_the_projects_that_were_given_it(cloud):
    fields = {
        "name": "own",
        "ram": 64,
        "vcpus": 1,
        "disk": 1,
        "os-flavor-access:is_public": "False",
    }
    flavor = f"{FLAVORS}/{cloud.admin.post(FLAVORS, flavor=fields)['id']}"
    cloud.admin.refused(409, "POST", FLAVORS, flavor=fields)
    cloud.admin.act(flavor, "addTenantAccess", {"tenant": cloud.demo.project_id})
    cloud.admin.post(f"{flavor}/os-extra_specs", extra_specs={"hw:numa_nodes": 1})
    assert cloud.demo.get(f"{flavor}/os-extra_specs") == {"hw:numa_nodes": "1"}
    for path in (flavor, f"{flavor}/os-extra_specs"):
        cloud.stranger.refused(404, "GET", path)
    listed = [
        len(user.get(FLAVORS, is_public="none"))
        for user in (cloud.stranger, cloud.demo, cloud.admin)
    ]
    assert listed == [6, 7, 7]

    server = make_server(cloud.demo, flavorRef=id_in(flavor))
    cloud.admin.remove(flavor)
    assert cloud.demo.get(server)["flavor"]["id"] == id_in(flavor)


@pytest.mark.settings("compute.quota.key_pairs=2")
def test_a_key_pair_is_made_or_imported_and_belongs_to_its_user(cloud):
    made = cloud.demo.post(KEY_PAIRS, keypair={"name": "made"})
    private = serialization.load_pem_private_key(made["private_key"].encode(), None)
    assert private.public_key() == serialization.load_ssh_public_key(made["public_key"].encode())
    assert "private_key" not in cloud.demo.get(f"{KEY_PAIRS}/made")
    imported = {"name": "imported", "public_key": made["public_key"] + "\n"}
    assert cloud.demo.post(KEY_PAIRS, keypair=imported)["fingerprint"] == made["fingerprint"]
    for status, body in (
        (409, imported),
        (403, imported | {"name": "third"}),
        (400, {"name": "a/b"}),
        *(
            (400, {"name": "x", "public_key": key})
            for key in ("", "ssh-rsa AAAA", made["private_key"])
        ),
    ):
        cloud.demo.refused(status, "POST", KEY_PAIRS, keypair=body)
    colleague = cloud.new_user("member", cloud.demo.project_id)
    colleague.refused(404, "GET", f"{KEY_PAIRS}/made")


@pytest.mark.settings("compute.quota.metadata_items=2")
def test_details_and_metadata_change_within_the_quota(cloud):
    server = make_server(cloud.demo, metadata={"a": "1"})
    changed = cloud.demo.put(server, server={"name": "Íñ", "accessIPv6": "0::BABE"})["server"]
    assert (changed["name"], changed["accessIPv6"], changed["accessIPv4"]) == ("Íñ", "::babe", "")
    assert cloud.demo.post(f"{server}/metadata", metadata={"b": "2"}) == {"a": "1", "b": "2"}
    assert "metadata_items" in cloud.demo.refused(
        403, "PUT", f"{server}/metadata/c", meta={"c": "3"}
    )
    assert cloud.demo.request("DELETE", f"{server}/metadata/a").status_code == 204
    assert cloud.demo.get(server)["metadata"] == {"b": "2"}


def test_quotas_bind_a_project_and_a_user_within_it(cloud):
    quota, server = f"{QUOTAS}/{cloud.demo.project_id}", cloud.demo.get(make_server(cloud.demo))
    assert "force" in cloud.admin.refused(400, "PUT", quota, quota_set={"ram": 1})
    assert "no quota 'rams'" in cloud.admin.refused(400, "PUT", quota, quota_set={"rams": 1})
    cloud.stranger.refused(403, "GET", quota)
    cloud.admin.put(f"{quota}?user_id={server['user_id']}", quota_set={"instances": 1})
    again = {"name": "x", "flavorRef": "42", "imageRef": server["image"]["id"]}
    assert "user's 1" in cloud.demo.refused(403, "POST", SERVERS, server=again)
    request_server(cloud.new_user("member", cloud.demo.project_id))
    assert cloud.demo.get(f"{quota}/detail")["ram"] == {
        "limit": 204800,
        "in_use": 512,
        "reserved": 0,
    }
    cloud.admin.request("DELETE", quota)
    request_server(cloud.demo)
    assert cloud.demo.get("/compute/v2.1/limits")["absolute"]["totalInstancesUsed"] == 3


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
