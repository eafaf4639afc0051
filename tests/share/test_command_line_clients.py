"""The real command-line clients."""

import pytest

from skerry.cli.client import until
from skerry.host import programs
from skerry.node.credentials import ADMIN_CLOUD
from tests.share import factories as make
from tests.share.factories import SHARE_SERVERS, SHARES
from tests.support.clients import User
from tests.support.openstack import OpenStack
from tests.support.scenarios import id_in

pytestmark = pytest.mark.slow


@pytest.fixture
def admin(real_skerry):
    return User(User.auth_of(real_skerry.state, ADMIN_CLOUD))


@pytest.fixture
def openstack(real_skerry):
    return OpenStack(real_skerry, ADMIN_CLOUD)


@pytest.fixture
def manila(real_skerry, request, tmp_path):
    auth = User.auth_of(real_skerry.state, ADMIN_CLOUD)
    environment = [f"HOME={tmp_path}", *(f"OS_{key.upper()}={text}" for key, text in auth.items())]
    program = request.config.rootpath / ".tools/manila/bin/manila"
    return lambda words: programs.run("env", *environment, program, *words.split())


def only(admin, collection, status):
    (found,) = until(lambda: admin.get(collection), "a resource")
    return admin.wait(f"{collection}/{found['id']}", status)


def test_servers_are_abandoned_and_adopted(admin, openstack, manila):
    share = make.make_share(admin, **make.isolated(admin))
    server = admin.get(make.server_of(admin, share))
    body = make.release_share(admin, share)
    place = f"{server['host']} {server['share_network_id']} {server['identifier']}"

    openstack(f"share server abandon {server['id']} --wait")
    adopted = openstack.json(f"share server adopt {place} --wait")
    assert (adopted["status"], adopted["is_auto_deletable"]) == ("active", False)

    manila(f"share-server-unmanage {adopted['id']}")
    admin.wait_until_gone(f"{SHARE_SERVERS}/{adopted['id']}")
    manila(f"share-server-manage {place}")
    server_id = only(admin, SHARE_SERVERS, "active")["id"]
    options = f"--share_type isolated --share_server_id {server_id}"
    manila(f"manage {body['service_host']} NFS {body['export_path']} {options}")
    managed = only(admin, SHARES, "available")
    assert (managed["share_server_id"], managed["id"] != id_in(share)) == (server_id, True)


def test_zones_replicas_and_hints(real_skerry, admin, openstack, manila):
    kind = make.make_type(admin, replication_type="readable", availability_zones="az1,az2")
    first = id_in(make.make_share(admin, availability_zone="az1"))
    hint = f"--scheduler-hint different_host={first}"
    share = openstack.json(f"share create NFS 1 --share-type {kind} {hint} --wait")
    assert share["availability_zone"] == "az2"
    replica = openstack.json(f"share replica create {share['id']} --wait")["id"]
    (location,) = openstack.json(f"share replica export location list {replica}")
    shown = openstack.json(f"share replica export location show {replica} {location['ID']}")
    assert (shown["availability_zone"], shown["replica_state"]) == ("az1", "in_sync")

    assert shown["path"] in manila(f"share-replica-export-location-list {replica}")
    assert shown["path"] in manila(f"share-replica-export-location-show {replica} {shown['id']}")
    active = make.export_of(admin, f"{SHARES}/{share['id']}")
    for command in ("show", "share-export-location-list"):
        told = manila(f"{command} {share['id']}")
        assert (active in told, shown["path"] in told) == (True, False)
    assert "availability_zones : az1,az2" in manila("type-list")


@pytest.mark.extended
def test_the_newer_features_work_through_the_client(skerry):
    admin, user = OpenStack(skerry, ADMIN_CLOUD), OpenStack(skerry)
    admin("share type create named false --extra-specs mount_point_name_support=True")
    user("share create NFS 1 --name named --share-type named --mount-point-name docs")
    share = user.json("share create NFS 1 --name files --wait")
    assert user.json("share export location list named")[0]["Path"].endswith("_docs")

    user("share delete files --soft")
    assert [each["Name"] for each in user.json("share list --soft-deleted")] == ["files"]
    user("share restore", share["id"])

    locks = "--lock-deletion --lock-visibility"
    rule = user.json(f"share access create files ip 10.0.0.1 {locks} --wait")["id"]
    user(f"share access set {rule} --access-level ro")
    assert user.json("share access show", rule)["access_level"] == "ro"
    user(f"share access delete files {rule} --unrestrict --wait")
    lock = user.json("share lock create files share --lock-reason mail")
    assert [each["ID"] for each in user.json("share lock list")] == [lock["id"]]
    user("share lock delete", lock["id"])

    offer = user.json("share transfer create files")
    admin("share transfer accept", offer["id"], offer["auth_key"], "--clear-rules")
    assert admin.json("share show", share["id"])["project_id"] != share["project_id"]

    admin("share service set skerry@delta manila-share --disable --disable-reason disks")
    (service,) = admin.json("share service list --status disabled")
    assert service["Disabled Reason"] == "disks"
