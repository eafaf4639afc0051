"""A field that is sent before its microversion is dropped or refused, as Manila does with it."""

import pytest

from tests.share import factories as make
from tests.share.factories import REPLICAS, SHARE_NETWORKS, SHARE_SERVERS, SHARES, TYPES
from tests.support.scenarios import id_in

SHARE = {"share_proto": "NFS", "size": 1}


def created(user, collection, version, **body):
    """Post at a microversion, and return the path of what that made."""
    reply = user.send("POST", collection, version, **body)
    assert reply.is_success, reply.text
    (view,) = reply.json().values()
    return f"{collection.removesuffix('/manage')}/{view['id']}"


def test_a_new_share_joins_a_group_from_2_31(cloud):
    user = cloud.demo
    group_id = id_in(make.make_group(user))
    body = SHARE | {"share_group_id": group_id}
    shares = [created(user, SHARES, version, share=body) for version in ("2.30", "2.31")]
    assert [user.get(share)["share_group_id"] for share in shares] == [None, group_id]


def test_affinity_hints_count_from_2_65(cloud):
    user = cloud.demo
    partner_id = id_in(make.make_share(user))
    body = SHARE | {"scheduler_hints": {"same_host": partner_id}}
    shares = [created(user, SHARES, version, share=body) for version in ("2.64", "2.65")]
    stored = [user.get(share)["metadata"] for share in shares]
    assert stored == [{}, {"__affinity_same_host": partner_id}]


def test_only_host_counts_from_2_67(cloud):
    """Only an administrator may use the hint, so a member is refused once it is looked at."""
    user, hints = cloud.demo, {"scheduler_hints": {"only_host": "skerry@delta"}}
    replica = {"share_id": id_in(make.make_replicated(cloud))}
    for path, body in [
        (SHARES, {"share": SHARE | hints}),
        (REPLICAS, {"share_replica": replica | hints}),
    ]:
        assert "only_host" in user.refused(403, "POST", path, "2.67", **body)
        user.wait(created(user, path, "2.66", **body), "available")


def test_an_extend_is_forced_from_2_64(cloud):
    user = cloud.demo
    action = f"{make.make_share(user)}/action"
    user.refused(403, "POST", action, "2.64", extend={"new_size": 2, "force": True})
    assert user.send("POST", action, "2.63", extend={"new_size": 2, "force": True}).is_success


@pytest.mark.parametrize(("version", "is_public"), [("2.7", False), ("2.8", True)])
def test_a_managed_share_can_be_public_from_2_8(cloud, version, is_public):
    admin = cloud.admin
    body = make.release_share(admin, make.make_share(admin)) | {"is_public": True}
    share = created(admin, f"{SHARES}/manage", version, share=body)
    assert admin.wait(share, "available")["is_public"] is is_public


def test_a_share_is_managed_onto_a_server_from_2_49(cloud):
    admin = cloud.admin
    body = make.release_share(admin, make.make_share(admin, **make.isolated(admin)))
    assert "'share_server_id'" in admin.refused(400, "POST", f"{SHARES}/manage", "2.48", share=body)
    admin.wait(created(admin, f"{SHARES}/manage", "2.49", share=body), "available")


def test_subnets_and_their_zones_count_from_2_51(cloud):
    admin = cloud.admin
    for version, zone in [("2.50", None), ("2.51", "az1")]:
        network = created(
            admin, SHARE_NETWORKS, version, share_network={"availability_zone": "az1"}
        )
        assert admin.get(network)["share_network_subnets"][0]["availability_zone"] == zone
    server = make.server_of(admin, share := make.make_share(admin, **make.isolated(admin)))
    make.unmanage(admin, share)
    body = make.release_server(admin, server) | {"share_network_subnet_id": "absent"}
    manage = f"{SHARE_SERVERS}/manage"
    assert "subnet absent" in admin.refused(400, "POST", manage, "2.51", share_server=body)
    admin.wait(created(admin, manage, "2.50", share_server=body), "active")


def test_an_access_rule_has_metadata_from_2_45(cloud):
    user = cloud.demo
    share = make.make_share(user)
    for version, address, stored in [("2.44", "10.0.0.1", {}), ("2.45", "10.0.0.2", {"a": "b"})]:
        rule = {"access_type": "ip", "access_to": address, "metadata": {"a": "b"}}
        made = user.send("POST", f"{share}/action", version, allow_access=rule).json()["access"]
        assert user.get(f"{make.RULES}/{made['id']}")["metadata"] == stored


def test_a_security_service_takes_its_ou_at_every_version_and_shows_it_from_2_44(cloud):
    user, body = cloud.demo, {"type": "ldap", "ou": "files"}
    path = created(user, "/share/v2/security-services", "2.43", security_service=body)
    views = [user.send("GET", path, v).json()["security_service"] for v in ("2.43", "2.44")]
    assert [view.get("ou") for view in views] == [None, "files"]


def test_what_manila_refuses_before_its_version_is_refused_by_name(cloud):
    admin = cloud.admin
    specs = {"driver_handles_share_servers": False}
    new_type = {"share_type": {"name": "t", "description": "d", "extra_specs": specs}}
    for name, method, path, body, before, since in [
        ("share_type", "GET", "/share/v2/quota-sets/p?share_type=default", {}, "2.38", "2.39"),
        ("description", "POST", TYPES, new_type, "2.40", "2.41"),
        ("extra_specs", "GET", TYPES + "?extra_specs={'a':'b'}", {}, "2.42", "2.43"),
        (
            "group_specs",
            "GET",
            "/share/v2/share-group-types?group_specs={'a':'b'}",
            {},
            "2.65",
            "2.66",
        ),
    ]:
        refusal = admin.refused(400, method, path, before, **body)
        assert refusal == f"'{name}' needs API version {since}."
        assert admin.send(method, path, since, **body).is_success


def test_what_the_release_allowed_early_stays_and_later_versions_follow_manila(cloud):
    user, share = cloud.demo, make.make_replicated(cloud)
    cloud.admin.act(make.make_replica(user, share), "reset_status", {"status": "error"})
    for number, (version, status) in enumerate([("2.67", 200), ("2.73", 400), ("2.74", 200)]):
        rule = {"access_type": "ip", "access_to": f"10.0.0.{number}"}
        assert (
            user.send("POST", f"{share}/action", version, allow_access=rule).status_code == status
        )
    path = f"{SHARES}?availability_zone=az2"
    listed = [user.send("GET", path, each).json()["shares"] for each in ("2.67", "2.96", "2.97")]
    assert list(map(len, listed)) == [0, 1, 0]
