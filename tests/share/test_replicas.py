import os
import threading
from contextlib import contextmanager

import pytest

from skerry.cli.client import Refused
from skerry.host.streams import Sender
from skerry.share.servers.start import stop_server
from skerry.share.tables import SERVERS
from tests.compute.factories import await_console, console, make_server
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.share import factories as make
from tests.share.factories import REPLICAS, SHARES, SNAPSHOTS, export_of
from tests.share.hosts import subvolume_of
from tests.support.scenarios import id_in

PROMOTE = {"promote": None}


def sync(cloud):
    cloud.clock.advance(seconds=61)
    cloud.run_periodic()


def promote(cloud, replica):
    cloud.demo.act(replica, "promote")
    cloud.settle()


def state(user, replica):
    return user.get(replica)["replica_state"]


@contextmanager
def disks_lost(cloud, backend):
    with cloud.node.db.read() as tx:
        servers = SERVERS.all(tx, backend=backend)
    for server in servers:
        stop_server(cloud.node.shares, server)
    pools = cloud.state.path / "shares" / backend / "pools"
    away = pools.rename(pools.with_name("away"))
    try:
        yield
    finally:
        away.rename(pools)


@pytest.mark.parametrize("servers", [False, True])
@pytest.mark.parametrize("protocol", ["NFS", "CIFS"])
def test_what_is_written_in_one_zone_is_read_and_promoted_in_the_other(
    real_cloud, visit, protocol, servers
):
    user = real_cloud.demo
    network = {"share_network_id": make.make_share_network(user)} if servers else {}
    share = make.make_replicated(real_cloud, share_proto=protocol, **network)
    host, first = visit("net" if servers else "public"), make.active_replica(user, share)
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


def test_only_changes_are_sent(real_cloud, monkeypatch):
    user, bases, send = real_cloud.demo, [], Sender.subvolume
    monkeypatch.setattr(Sender, "subvolume", lambda *how: bases.append(how[2]) or send(*how))
    files = subvolume_of(real_cloud, share := make.make_replicated(real_cloud))
    (files / "data").write_bytes(os.urandom(2**20))
    replica = make.make_replica(user, share)
    sync(real_cloud)
    assert bases == [None]
    with (files / "data").open("r+b") as file:
        file.write(b"changed")
    promote(real_cloud, replica)
    (subvolume_of(real_cloud, share) / "more").write_text("more")
    sync(real_cloud)
    assert [base is None for base in bases] == [True, False, False]
    assert (files / "data").read_bytes().startswith(b"changed")
    assert (files / "more").read_text() == "more"


@pytest.mark.slow
def test_a_mounted_replica_follows_without_being_mounted_again(real_cloud, guest_image):
    user = real_cloud.demo
    network_id = make.make_share_network(user, subnet := make_subnet(user))
    share = make.make_replicated(real_cloud, share_network_id=network_id)
    make.allow(user, share, subnet["cidr"])
    (files := subvolume_of(real_cloud, share) / "deep/er").mkdir(parents=True)
    (files / "a").write_text("one")
    export = export_of(user, make.make_replica(user, share))
    script = f"""
    exec >/dev/console 2>&1
    mount -t nfs4 -o vers=4.1,actimeo=0,addr={export.partition(":")[0]} {export} /mnt
    while sleep 0.2; do echo "SEES $(cat /mnt/deep/er/*)."; done &
    """
    image_id = id_in(make_image(user, guest_image.read_bytes()))
    guest = make_server(user, script, imageRef=image_id, networks=[{"uuid": subnet["network_id"]}])
    await_console(user, guest, "SEES one.")
    (files / "a").write_text("two")
    (files / "b").write_text("three")
    sync(real_cloud)
    await_console(user, guest, "SEES twothree.")
    assert "tale" not in console(user, guest)


def test_a_promotion_without_the_active_back_end_keeps_its_unsent_writes(real_cloud, visit):
    user, host = real_cloud.demo, visit()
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


def test_snapshots_rules_and_passwords_outlive_the_first_replica(real_cloud, visit):
    user, host = real_cloud.demo, visit()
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


def test_a_replica_that_lags_is_out_of_sync_until_it_catches_up(cloud):
    user = cloud.demo
    replica = make.make_replica(user, make.make_replicated(cloud))
    cloud.fault("share.receive")
    states = []
    for _ in range(5):
        sync(cloud)
        states.append(state(user, replica))
    assert states == ["in_sync"] * 4 + ["out_of_sync"]
    assert user.messages(id_in(replica)) == ["An injected fault failed share.receive."]
    user.refused(403, "POST", f"{replica}/action", **PROMOTE)
    cloud.admin.request("DELETE", "/skerry/v1/faults")
    sync(cloud)
    assert state(user, replica) == "in_sync"


def test_a_planned_promotion_that_cannot_send_the_rest_is_called_off(cloud):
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


def test_each_replica_has_a_pool_of_its_own_whatever_back_end_the_type_names(cloud):
    kind = make.make_type(cloud.admin, replication_type="readable", share_backend_name="delta")
    share = make.make_share(cloud.demo, share_type=kind)
    hosts = {cloud.admin.get(make.make_replica(cloud.demo, share))["host"] for _ in range(2)}
    assert hosts == {"skerry@gamma#pool1", "skerry@gamma#pool2"}
    with pytest.raises(Refused, match="already holds a replica"):
        make.make_replica(cloud.demo, share)


def test_a_broken_replica_blocks_no_change_of_access(cloud):
    user = cloud.demo
    replica = make.make_replica(user, share := make.make_replicated(cloud))
    cloud.fault("share.allow", backend="delta", times=1)
    make.allow(user, share, "10.0.0.1")
    assert "lacks the share's latest access rules" in user.messages(id_in(replica))[0]
    cloud.run_periodic()
    cloud.admin.act(replica, "reset_status", {"status": "error"})
    make.allow(user, share, "10.0.0.2")


def test_a_rule_that_a_replica_still_enforces_is_not_shown_as_revoked(cloud):
    user = cloud.demo
    replica = make.make_replica(user, share := make.make_replicated(cloud))
    rule = make.allow(user, share, "10.0.0.1")
    cloud.fault("share.deny", backend="delta")
    with pytest.raises(Refused, match=f"not revoked on the share's instance {id_in(replica)}"):
        make.deny(user, share, rule)
    assert user.get(share)["access_rules_status"] == "error"
    cloud.faults.clear()
    make.deny(user, share, rule)


@pytest.mark.settings("share.quota.replica_gigabytes=5")
def test_every_replica_counts_towards_quota_and_capacity(cloud):
    user = cloud.demo
    make.make_replica(user, share := make.make_replicated(cloud, size=2))
    user.refused(413, "POST", REPLICAS, share_replica={"share_id": id_in(share)})
    user.refused(413, "POST", f"{share}/action", extend={"new_size": 3})
    user.act(share, "shrink", {"new_size": 1})
    user.wait(share, "available")
    pools = cloud.admin.get("/share/v2/scheduler-stats/pools/detail")
    assert sum(pool["capabilities"]["provisioned_capacity_gb"] for pool in pools) == 2


def test_export_locations_by_version_and_spelling(cloud):
    user = cloud.demo
    replica = make.make_replica(user, share := make.make_replicated(cloud))
    listed = [user.send("GET", f"{share}/export_locations", v).json() for v in ("2.46", "2.47")]
    assert [len(each["export_locations"]) for each in listed] == [2, 1]
    (shipped,), (blueprint,) = (user.get(f"{replica}/export{c}locations") for c in "-_")
    assert blueprint == shipped | {"share_replica_id": id_in(replica)}
    assert user.get(f"{replica}/export_locations/{shipped['id']}")["updated_at"]
    cloud.stranger.refused(404, "GET", f"{replica}/export-locations")
    assert cloud.stranger.get(REPLICAS, share_id=id_in(share)) == []
    cloud.admin.refused(409, "POST", f"{share}/action", unmanage=None)
    user.refused(409, "DELETE", f"{SHARES}/{id_in(share)}")
