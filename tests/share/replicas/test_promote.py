"""Promoting a replica, planned or after a failure."""

import threading

import pytest

from tests.share import factories as make
from tests.share.factories import REPLICAS, SNAPSHOTS, export_of
from tests.share.file_clients import subvolume_of
from tests.share.replicas.helpers import disks_lost, promote, state, sync
from tests.support.scenarios import id_in


@pytest.mark.parametrize("servers", [False, True])
@pytest.mark.parametrize("protocol", ["NFS", "CIFS"])
def test_what_is_written_in_one_zone_is_read_and_promoted_in_the_other(
    real_cloud, add_client, protocol, servers
):
    user = real_cloud.demo
    network = {"share_network_id": make.make_share_network(user)} if servers else {}
    share = make.make_replicated(real_cloud, share_proto=protocol, **network)
    host, first = add_client("net" if servers else "public"), make.active_replica(user, share)
    make.allow(user, share, host.ip)
    host.write(export_of(user, share), "one", "from az1")
    second = make.make_replica(user, share)
    (location,) = user.get(f"{second}/export_locations")
    assert (location["availability_zone"], location["replica_state"]) == ("az2", "in_sync")
    export = location["path"]
    assert (host.read(export, "one"), host.access(export)) == ("from az1", "ro")

    host.write(export_of(user, share), "last", "never synced")
    promote(real_cloud, second)
    assert (export_of(user, share), user.get(share)["availability_zone"]) == (export, "az2")
    assert host.read(export, "last") == "never synced"
    assert host.access(export_of(user, first)) == "ro"
    host.write(export, "two", "from az2")
    real_cloud.run_periodic()
    assert (host.read(export_of(user, first), "two"), state(user, first)) == ("from az2", "in_sync")
    assert user.get(SNAPSHOTS) == []
    promote(real_cloud, first)
    assert host.access(export_of(user, share)) == "rw"
    user.remove(second)
    assert host.access(export) is None


def test_a_promotion_without_the_active_back_end_keeps_its_unsent_writes(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    make.allow(user, share := make.make_replicated(real_cloud), host.ip)
    old, new = make.active_replica(user, share), make.make_replica(user, share)
    host.write(export_of(user, share), "unsent", "precious")
    stranded = make.make_snapshot(user, share)
    with disks_lost(real_cloud, "gamma"):
        promote(real_cloud, new)
        assert "Later writes will be kept" in user.messages(id_in(share))[0]
        host.write(export_of(user, share), "after", "new")
        assert not (subvolume_of(real_cloud, share) / "unsent").exists()
        real_cloud.run_periodic()
        assert (state(user, old), user.get(stranded)["status"]) == ("out_of_sync", "error")
    sync(real_cloud)
    assert (state(user, old), user.get(stranded)["status"]) == ("in_sync", "available")
    assert (host.read(export := export_of(user, old), "after"), host.access(export)) == (
        "new",
        "ro",
    )
    (kept,) = user.get(SNAPSHOTS, name="unsent-writes")
    assert kept["id"] in user.messages(id_in(share))[0]
    clone = make.make_share(user, snapshot_id=kept["id"])
    assert (subvolume_of(real_cloud, clone) / "unsent").read_text() == "precious"


def test_snapshots_rules_and_passwords_outlive_the_first_replica(real_cloud, add_client):
    user, host = real_cloud.demo, add_client()
    share = make.make_replicated(real_cloud, share_proto="CIFS")
    (note := subvolume_of(real_cloud, share) / "note").write_text("then")
    before, first = make.make_snapshot(user, share), make.active_replica(user, share)
    second = make.make_replica(user, share)
    alice, bob = (make.allow(user, share, name, kind="user") for name in ("alice", "bobby"))
    logins = [(rule["access_to"], rule["access_key"]) for rule in (alice, bob)]
    make.deny(user, share, bob)
    assert [host.access(export_of(user, second), each) for each in logins] == ["ro", None]
    note.write_text("later")
    after = make.make_snapshot(user, share)
    note.write_text("now")
    user.act(share, "extend", {"new_size": 2})
    user.wait(share, "available")
    promote(real_cloud, second)
    user.remove(first)
    user.act(share, "revert", {"snapshot_id": id_in(after)})
    user.wait(share, "available")
    assert host.read(export_of(user, share), "note", logins[0]) == "later"
    clone = make.make_share(user, snapshot_id=id_in(before))
    assert (subvolume_of(real_cloud, clone) / "note").read_text() == "then"


def test_a_planned_promotion_that_cannot_send_the_rest_is_cancelled(cloud):
    user = cloud.demo
    replica = make.make_replica(user, share := make.make_replicated(cloud))
    first = make.active_replica(user, share)
    cloud.fault("share.checkpoint")
    promote(cloud, replica)
    assert make.active_replica(user, share) == first
    assert not cloud.admin.get(first)["cast_rules_to_readonly"]
    cloud.admin.act(replica, "promote")
    cloud.settle()
    assert make.active_replica(user, share) == replica


def test_a_share_that_a_failure_left_read_only_is_thawed(cloud):
    replica = make.make_replica(cloud.demo, share := make.make_replicated(cloud))
    first = make.active_replica(cloud.demo, share)
    cloud.fault("share.set_read_only", times=2)
    cloud.fault("share.promote", times=1)
    promote(cloud, replica)
    assert cloud.admin.get(first)["cast_rules_to_readonly"]
    cloud.run_periodic()
    assert not cloud.admin.get(first)["cast_rules_to_readonly"]


def test_there_is_always_exactly_one_active_replica(cloud):
    user = cloud.demo
    replicas = [make.make_replica(user, share := make.make_replicated(cloud))]
    replicas.append(make.active_replica(user, share))
    seen, done = set(), threading.Event()

    def watch():
        while not done.is_set():
            found = user.get(REPLICAS, share_id=id_in(share))
            seen.add([each["replica_state"] for each in found].count("active"))

    (watcher := threading.Thread(target=watch)).start()
    try:
        for replica in replicas * 2:
            promote(cloud, replica)
            cloud.run_periodic()
    finally:
        done.set()
        watcher.join()
    assert seen == {1}


def test_a_promotion_waits_for_a_running_sync_only_as_long_as_it_was_told(cloud):
    user, share = cloud.demo, make.make_replicated(cloud)
    replica, active = make.make_replica(user, share), make.active_replica(user, share)
    with cloud.hanging("share.receive", times=1):
        cloud.admin.act(replica, "resync")
        cloud.await_faults()
        user.act(replica, "promote", {"quiesce_wait_time": 1})
        user.wait(share, "available")
    assert make.active_replica(user, share) == active
    assert "quiesce_wait_time" in user.messages(id_in(share))[0]
