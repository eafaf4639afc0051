"""The rules of manage and unmanage."""

import dataclasses

import pytest

from skerry.cli.client import Refused
from skerry.node import repair
from skerry.share.drivers.protocol import ShareDriver
from tests.network.factories import NETWORKS, PORTS, make_subnet
from tests.share import factories as make
from tests.share.factories import SHARE_NETWORKS, SHARE_SERVERS, SHARES, SNAPSHOTS
from tests.support.scenarios import id_in

UNMANAGE = {"unmanage": None}
STANDALONE = (
    'share.backends.alpha.standalone={cidr="192.0.2.0/24",first="192.0.2.9",last="192.0.2.9"}'
)


def hosted_share(cloud, **fields):
    """Return a share and its server."""
    fields = make.isolated(cloud.demo) | {"availability_zone": "az1"} | fields
    return (share := make.make_share(cloud.demo, **fields)), make.server_of(cloud.admin, share)


def reason(admin, collection, body):
    """Return why a manage fails. Its record is then released."""
    admin.wait(path := make.request_manage(admin, collection, body), "manage_error")
    make.unmanage(admin, path)
    return admin.messages(id_in(path))[0]


@pytest.mark.parametrize("protocol", ["NFS", "CIFS"])
def test_a_plain_share_comes_back_with_its_size_rules_and_snapshot(any_cloud, protocol):
    admin = any_cloud.admin
    share = make.make_share(admin, size=3, share_proto=protocol)
    make.allow(admin, share, "10.1.0.0/24", "ro")
    snapshot_body = make.release_snapshot(admin, make.make_snapshot(admin, share))
    body = make.release_share(admin, share)
    assert admin.get("/share/v2/share_instances") == []
    any_cloud.run_periodic()
    share = make.manage(admin, SHARES, body)
    assert (admin.get(share)["size"], make.export_of(admin, share)) == (3, body["export_path"])
    (rule,) = admin.get(make.RULES, share_id=id_in(share))
    assert (rule["access_to"], rule["access_level"]) == ("10.1.0.0/24", "ro")
    snapshot = make.manage(admin, SNAPSHOTS, snapshot_body | {"share_id": id_in(share)})
    assert admin.get(f"{snapshot}/export-locations")
    admin.refused(409, "POST", f"{SHARES}/manage", share=body)


def test_what_does_not_fit_is_refused_and_can_be_managed_afterwards(any_cloud):
    admin = any_cloud.admin
    body = make.release_share(admin, hosted_share(any_cloud)[0])
    specs = {"driver_handles_share_servers": True, "colour": "red"}
    admin.post(make.TYPES, share_type={"name": "red", "extra_specs": specs})
    other_pool = {"1": "2", "2": "1"}[body["service_host"][-1]]
    for change, cause in [
        ({"share_type": "red"}, "does not offer colour=red"),
        ({"export_path": body["export_path"] + "x"}, "has no NFS share"),
        ({"service_host": body["service_host"][:-1] + other_pool}, "and not in pool"),
        ({"driver_options": {"size": "big"}}, "must be a number of GiB"),
    ]:
        assert cause in reason(admin, SHARES, body | change)
    for change in ({"share_server_id": None}, {"share_type": "default"}):
        assert "share_server_id" in admin.refused(
            400, "POST", f"{SHARES}/manage", share=body | change
        )
    make.manage(admin, SHARES, body)


@pytest.mark.settings("share.idle_server_seconds=60")
def test_only_servers_that_hold_nothing_unknown_are_removed_when_idle(cloud):
    (deleted, idle), (released, kept), (moved, imported) = (hosted_share(cloud) for _ in range(3))
    cloud.demo.remove(deleted)
    make.unmanage(cloud.admin, released)
    cloud.demo.remove(moved)
    imported = make.manage(cloud.admin, SHARE_SERVERS, make.release_server(cloud.admin, imported))
    cloud.run_periodic()
    assert cloud.admin.get(idle)["is_auto_deletable"]
    cloud.clock.advance(seconds=61)
    cloud.run_periodic()
    left = {server["id"]: server["is_imported"] for server in cloud.admin.get(SHARE_SERVERS)}
    assert left == {id_in(kept): False, id_in(imported): True}
    network = f"{SHARE_NETWORKS}/{cloud.admin.get(kept)['share_network_id']}"
    assert "not managed" in cloud.demo.refused(409, "DELETE", network)


def test_a_server_with_unknown_shares_is_not_deleted(any_cloud):
    admin = any_cloud.admin
    share, server = hosted_share(any_cloud)
    body = make.release_share(admin, share)
    with pytest.raises(Refused, match="holds data that is not managed"):
        admin.remove(server)
    assert admin.get(server)["status"] == "active"
    server = make.manage(admin, SHARE_SERVERS, make.release_server(admin, server))
    admin.remove(make.manage(admin, SHARES, body | {"share_server_id": id_in(server)}))
    admin.remove(server)
    assert admin.get(PORTS) == []


def test_a_server_needs_its_ports_and_its_security_services(any_cloud):
    admin = any_cloud.admin
    share, server = hosted_share(any_cloud)
    any_cloud.demo.remove(share)
    body = make.release_server(admin, server)
    (port,) = admin.get(PORTS, device_owner="manila:share")
    admin.remove(f"{PORTS}/{port['id']}")
    assert "has the address 10.0.0.2" in reason(admin, SHARE_SERVERS, body)
    admin.post(PORTS, port={key: port[key] for key in ("network_id", "fixed_ips", "device_owner")})
    network = f"{SHARE_NETWORKS}/{body['share_network_id']}"
    ldap = admin.post("/share/v2/security-services", security_service={"type": "ldap"})
    admin.act(network, "add_security_service", {"security_service_id": ldap["id"]})
    assert "security services are ldap" in reason(admin, SHARE_SERVERS, body)
    admin.act(network, "remove_security_service", {"security_service_id": ldap["id"]})
    make.manage(admin, SHARE_SERVERS, body)


def test_the_network_of_a_released_server_is_in_use(cloud):
    share, server = hosted_share(cloud)
    cloud.demo.remove(share)
    make.release_server(cloud.admin, server)
    network = cloud.demo.get(NETWORKS, name="net")[0]
    cloud.demo.refused(409, "DELETE", f"{NETWORKS}/{network['id']}")


@pytest.mark.settings(STANDALONE)
def test_a_standalone_range_needs_no_ports(any_cloud):
    admin = any_cloud.admin
    share, server = hosted_share(any_cloud)
    assert make.export_of(admin, share).startswith("192.0.2.9:/")
    with pytest.raises(Refused, match="No address is left"):
        hosted_share(any_cloud)
    any_cloud.demo.remove(share)
    make.manage(admin, SHARE_SERVERS, make.release_server(admin, server))
    assert admin.get(PORTS) == []


def test_a_security_service_fails_the_share_and_keeps_its_server(any_cloud):
    user = any_cloud.demo
    fields = make.isolated(user, make_subnet(user))
    ldap = user.post("/share/v2/security-services", security_service={"type": "ldap"})
    network = f"{SHARE_NETWORKS}/{fields['share_network_id']}"
    user.act(network, "add_security_service", {"security_service_id": ldap["id"]})
    with pytest.raises(Refused, match="joins no directory service"):
        make.make_share(user, **fields)
    any_cloud.run_periodic()
    assert [server["status"] for server in any_cloud.admin.get(SHARE_SERVERS)] == ["error"]


def test_what_is_in_use_cannot_be_released(cloud):
    admin = cloud.admin
    share, server = hosted_share(cloud)
    snapshot = make.make_snapshot(cloud.demo, share)
    admin.refused(400, "POST", f"{server}/action", **UNMANAGE)
    admin.refused(403, "POST", f"{share}/action", **UNMANAGE)
    admin.refused(403, "POST", f"{snapshot}/action", "2.48", **UNMANAGE)
    cloud.demo.refused(403, "POST", f"{snapshot}/action", **UNMANAGE)
    with cloud.paused():
        admin.refused(403, "POST", f"{make.request_share(admin)}/action", **UNMANAGE)


@pytest.mark.settings("api.blueprint_replies=true")
def test_blueprint_replies(cloud):
    admin = cloud.admin
    share, server = hosted_share(cloud)
    admin.refused(409, "POST", f"{server}/action", **UNMANAGE)
    body = make.release_share(admin, share)
    server = make.request_manage(admin, SHARE_SERVERS, make.release_server(admin, server))
    admin.wait(server, "available")
    reply = admin.send("POST", f"{SHARES}/manage", share=body | {"share_server_id": id_in(server)})
    assert reply.status_code == 202
    assert admin.get(f"{make.TYPES}/default/extra_specs")["availability_zones"] == "*"


def test_a_driver_without_manage_support_says_so(cloud, monkeypatch):
    share = make.make_share(cloud.admin, availability_zone="az1")

    class Plain:
        """It has what every driver must have, and no more."""

        def __getattr__(self, name):
            if not hasattr(ShareDriver, name):
                raise AttributeError(name)
            return getattr(simulated, name)

    backends = cloud.node.shares.pools.backends
    simulated = backends["gamma"].driver
    monkeypatch.setitem(
        backends.known, "gamma", dataclasses.replace(backends["gamma"], driver=Plain())
    )
    with pytest.raises(Refused, match="does not support manage and unmanage"):
        make.unmanage(cloud.admin, share)


def test_a_forced_delete_shows_what_it_leaves(cloud):
    share = make.make_share(cloud.demo)
    instance_id = cloud.admin.get(f"{share}/instances")[0]["id"]
    cloud.fault("share.delete_share")
    cloud.admin.act(share, "force_delete")
    assert [(each.problem, each.subject) for each in cloud.audit().findings] == [
        ("leaked", instance_id)
    ]
    cloud.run_periodic()
    assert len(repair.run(cloud.node)) == len(cloud.audit().unmanaged) == 1
