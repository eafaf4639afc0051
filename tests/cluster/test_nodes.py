"""What nodes do together, and when one of them is away. Their drivers are simulated."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from skerry.cli.client import until
from skerry.cli.demo.process import SkerryProcess
from skerry.core.errors import SkerryError
from tests.backup import places
from tests.cluster.nodes import Node, await_fault, settle_and_audit, slow_down, start_together
from tests.compute import factories as servers
from tests.image.factories import make_image
from tests.share import factories as shares
from tests.support.clients import User
from tests.support.ports import free_address
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

pytestmark = pytest.mark.slow


def volume_services(node):
    found = node.admin.get(f"{volumes.API}/os-services", binary="cinder-volume")
    return {each["host"]: each["state"] for each in found}


@pytest.mark.settings("volume.quota.volumes=7", "share.backends.gamma.capacity_gib=5")
@pytest.mark.settings("share.backends.gamma.max_over_subscription_ratio=1")
def test_every_node_serves_the_one_cloud(pair):
    n1, n2 = pair
    assert volume_services(n2) == {"n1@alpha": "up", "n2@alpha": "up"}

    def order(number):
        user = pair[number % 2].demo
        volume = user.send("POST", volumes.VOLUMES, volume={"size": 1}).status_code
        return volume, shares.request_share(user, availability_zone="az2")

    with ThreadPoolExecutor(8) as threads:
        statuses, ordered = zip(*threads.map(order, range(12)), strict=True)
    assert sorted(statuses) == [202] * 7 + [413] * 5
    ends = [n1.demo.wait(share, "available", "error")["status"] for share in ordered]
    assert sorted(ends) == ["available"] * 5 + ["error"] * 7

    partner = id_in(ordered[ends.index("available")])
    apart = shares.make_share(n2.demo, scheduler_hints={"different_host": partner})
    (listed,) = n1.admin.get(f"{shares.SHARES}/detail", host="n1@gamma", all_tenants=1)
    assert (listed["id"], listed["host"]) == (id_in(apart), "n1@gamma#pool1")

    image = make_image(n1.demo, data := bytes(range(256)) * 9000)
    assert n2.demo.request("GET", f"{image}/file").content == data

    token = n1.demo.http.headers["X-Auth-Token"]
    assert n2.demo.http.get(apart, headers={"X-Auth-Token": token}).status_code == 200
    n1.admin.request("DELETE", "/identity/v3/auth/tokens", headers={"X-Subject-Token": token})
    assert n2.demo.http.get(apart, headers={"X-Auth-Token": token}).status_code == 401
    settle_and_audit(pair)


def test_a_server_moves_with_its_ports_and_volumes(pair):
    user = pair[0].demo
    root = servers.root_volume(user)
    for fields in ({}, {"block_device_mapping_v2": [root]}):
        server = servers.make_server(user, **fields)
        for zone in ("az1", "az2"):
            servers.attach(
                user, server, volume := volumes.make_volume(user, availability_zone=zone)
            )
            user.act(volume, "os-set_bootable", {"bootable": False})
            volumes.make_snapshot(user, volume, force=True)
        for ending in ("revertResize", "confirmResize"):
            before = user.get(server)["OS-EXT-AZ:availability_zone"]
            assert servers.take(pair[1].admin, server, "migrate") == "VERIFY_RESIZE"
            assert user.get(server)["OS-EXT-AZ:availability_zone"] != before
            settle_and_audit(pair)
            assert servers.take(user, server, ending) == "ACTIVE"
        assert servers.take(user, server, "shelve") == "SHELVED_OFFLOADED"
        assert servers.take(user, server, "unshelve") == "ACTIVE"
        settle_and_audit(pair)
        user.remove(server)
    settle_and_audit(pair)


def test_a_failed_volume_is_tried_on_another_node(pair):
    n1, n2 = pair
    image = id_in(make_image(n1.demo))
    for failing, other in ((n1, n2), (n2, n1)):
        failing.admin.post("/skerry/v1/faults", call="volume.extend", fail=True)
        for _ in range(2):
            volume = volumes.make_volume(n1.demo, imageRef=image)
            assert n1.demo.get(volume)["availability_zone"] == other.zone
        failing.admin.clear_faults()
    settle_and_audit(pair)


def test_a_silent_node_gets_no_work_and_resumes_its_own(pair):
    n1, n2 = pair
    slow_down(n2, "volume.create", 600, times=1)
    interrupted = volumes.request_volume(n1.demo, availability_zone="az2")
    await_fault(n2)
    n2.stop(kill=True)
    n1.sees(n2="down")
    assert volume_services(n1) == {"n1@alpha": "up", "n2@alpha": "down"}
    for _ in range(3):
        assert n1.demo.get(volumes.make_volume(n1.demo))["availability_zone"] == "az1"
    refusal = n1.demo.refused(
        503, "POST", volumes.VOLUMES, volume={"size": 1, "availability_zone": "az2"}
    )
    assert "node n2 is down" in refusal
    assert n1.demo.get(interrupted)["status"] == "creating"
    n2.start()
    n1.demo.wait(interrupted, "available")
    settle_and_audit(pair)


def test_a_guest_waits_for_the_node_of_its_volume(pair):
    n1, n2 = pair
    volume = volumes.make_volume(n1.demo, availability_zone="az2")
    server = servers.make_server(n1.demo, availability_zone="az1")
    servers.attach(n1.demo, server, volume)
    for node in pair:
        node.down()
    n1.start()
    n1.sees(n2="down")
    boots = servers.console(n1.demo, server).count("booting")
    n2.start()
    until(lambda: servers.console(n1.demo, server).count("booting") > boots, "the guest to start")
    assert n1.demo.get(server)["status"] == "ACTIVE"
    settle_and_audit(pair)
    n2.stop(kill=True)
    n1.sees(n2="down")
    n1.demo.remove(server)
    n2.start()
    until(lambda: not any(n2.state.path.glob("volumes/*/connections/*")), "the link to end")
    settle_and_audit(pair)


def test_moves_to_a_node_that_dies_leave_their_sources_whole(pair):
    n1, n2 = pair
    user = n1.demo
    n1.admin.put("/compute/v2.1/os-services/disable", host="n2@host1", binary="nova-compute")
    server = servers.make_server(user)
    n1.admin.put("/compute/v2.1/os-services/enable", host="n2@host1", binary="nova-compute")
    volume = volumes.make_volume(
        user, volume_type=volumes.make_type(n1, {"RESKEY:availability_zones": "az1"})
    )
    elsewhere = volumes.make_type(n1, {"RESKEY:availability_zones": "az2"})
    slow_down(n2, "volume.copy_in", 600, times=1)
    slow_down(n2, "compute.prepare", 600, times=1)
    n1.admin.act(server, "migrate")
    user.act(volume, "os-retype", {"new_type": elsewhere, "migration_policy": "on-demand"})
    replicated = shares.make_replicated(n1, availability_zone="az2")
    await_fault(n2)
    n2.stop(kill=True)

    assert servers.at_rest(user, server)["status"] == "ACTIVE"
    assert user.wait(volume, "available")["availability_zone"] == "az1"
    for path in (server, volume):
        assert "n2 is down" in user.messages(id_in(path))[0]
    assert servers.take(user, server, "reboot", {"type": "HARD"}) == "ACTIVE"
    user.refused(503, "POST", shares.SNAPSHOTS, snapshot={"share_id": id_in(replicated)})
    n2.start()

    def provisioned():
        pools = (
            pool
            for each in n1.status()["backends"]
            if each["service"] != "share"
            for pool in each["pools"]
        )
        return sum(
            c["provisioned"] for p in pools if p["name"].startswith("n2") for c in p["capacity"]
        )

    until(lambda: not provisioned(), "the second node to clear up")
    settle_and_audit(pair)


def test_removing_a_node_fails_its_work_and_frees_what_it_held(pair):
    n1, n2 = pair
    user, there = n1.demo, {"availability_zone": "az2"}
    volume, share = volumes.make_volume(user, **there), shares.make_share(user, **there)
    server = servers.make_server(user, **there)
    servers.attach(user, server, survivor := volumes.make_volume(user, availability_zone="az1"))
    replicated = shares.make_replicated(n1, **there)
    replica = shares.make_replica(user, replicated)
    leaving = shares.make_share(user, availability_zone="az1")
    n1.admin.act(leaving, "migration_start", shares.migration_to("n2@gamma#pool1"))
    until(lambda: user.get(leaving)["task_state"].endswith("done"), "the copy to be made")
    with pytest.raises(SkerryError, match="n2 is up"):
        n1.run("node", "remove", "n2")
    slow_down(n2, "volume.create", 600, times=1)
    begun = volumes.request_volume(user, **there)
    await_fault(n2)
    n2.stop(kill=True)
    queued = shares.request_share(user, **there)
    n1.sees(n2="down")
    assert "Removed n2" in n1.run("node", "remove", "n2")

    for path in (volume, share, server, begun, queued):
        user.wait(path, "error", "ERROR")
        assert "removed" in user.messages(id_in(path))[0] or path == begun
        user.remove(path)
    for path in (survivor, leaving):
        user.wait(path, "available")
    former = shares.active_replica(user, replicated)
    user.act(replica, "promote")
    assert user.wait(replica, "available")["replica_state"] == "active"
    user.remove(former)
    assert volume_services(n1) == {"n1@alpha": "up"}
    settle_and_audit([n1])
    with pytest.raises(SkerryError, match="was removed"):
        n2.start()


@pytest.mark.extended
def test_a_recovery_brings_back_one_node_and_names_what_was_on_others(
    new_node, postgresql_server, tmp_path
):
    given = places.at(tmp_path / "repository", tmp_path)
    start_together(pair := [new_node(1, *given), new_node(2, *given)])
    n1, n2 = pair
    there, here = (shares.make_share(n1.demo, availability_zone=each.zone) for each in (n2, n1))
    backup, _ = (shares.make_backup(n1.demo, each) for each in (there, here))
    for node in pair:
        node.stop(kill=True)
        shutil.rmtree(node.state.path)

    database = postgresql_server.new_database()
    printed = n1.run(
        "recover", "--apply", *(f"--set={x}" for x in (*given, f"database={database}"))
    )
    assert printed.count("is on another node") == 1
    assert f"Is on another node: share {id_in(there)}" in printed
    (heir := Node(n1.state.path, 1, database, n1.address, given, "--simulate")).start()
    try:
        heir.sees(n2="down")
        heir.run("node", "remove", "n2")
        heir.demo.wait(there, "error")
        heir.demo.act(backup, "restore", id_in(new := shares.make_share(heir.demo)))
        assert heir.demo.wait(new, "available")["source_backup_id"] == id_in(backup)
        assert heir.demo.get(here)["status"] == "available"
    finally:
        heir.stop(kill=True)


def test_a_shared_back_end_outlives_its_holder_who_is_then_fenced(new_node, tmp_path):
    own = ("shared=true", f"directory={tmp_path}/vault", "storage_availability_zone=all")
    vault = [f"volume.backends.vault.{each}" for each in own]
    holder, heir = new_node(1, *vault), new_node(2, *vault)
    holder.start()
    start_together([heir])
    user, there = heir.demo, {"availability_zone": "all"}
    kept = volumes.make_volume(user, **there)
    assert heir.admin.get(kept)["os-vol-host-attr:host"] == "cluster@vault#pool1"
    slow_down(holder, "volume.create", 3, times=1)
    begun = volumes.request_volume(user, **there)
    await_fault(holder)
    holder.freeze()
    queued = volumes.request_volume(user, **there)
    user.wait(queued, "available")
    assert user.wait(begun, "error", "available")["status"] == "error"
    user.remove(begun)
    volumes.make_snapshot(user, kept)
    holder.thaw()  # Its call goes on, and would make a disk that has no volume.
    heir.sees(n1="up")
    volumes.make_volume(holder.demo, source_volid=id_in(kept))
    settle_and_audit([holder, heir])


def test_only_a_multiattach_volume_on_a_shared_back_end_is_opened_directly(new_node, tmp_path):
    own = ("shared=true", f"directory={tmp_path}/vault", "storage_availability_zone=all")
    start_together([node := new_node(1, *(f"volume.backends.vault.{each}" for each in own))])
    many = volumes.make_type(node, multiattach="<is> True")
    user, server, direct = node.demo, servers.make_server(node.demo), []
    for zone, kind in (("all", many), ("all", None), ("az1", many)):
        volume = volumes.make_volume(user, availability_zone=zone, volume_type=kind)
        servers.attach(user, server, volume)
        direct.append(f"{id_in(volume)}, opened directly." in servers.console(user, server))
    assert direct == [True, False, False]


def test_a_node_that_does_not_fit_is_refused(new_node, tmp_path, database):
    (first := new_node(1)).start()
    real = Node(tmp_path / "real", 2, database, free_address(), [])
    alone = SkerryProcess(tmp_path / "alone", ["--simulate", "--database", database])
    wrong = Node(tmp_path / "wrong", 2, database, first.address, [], "--simulate")
    for node, why in (
        (new_node(1), "Another node runs as n1"),
        (real, "n1 runs with --simulate"),
        (alone, "needs --advertise"),
        (wrong, "Cannot listen for other nodes"),
        (new_node(2, "share.backends.gamma.shared=true"), "cannot be shared"),
    ):
        try:
            with pytest.raises(SkerryError, match=why):
                node.start()
        finally:
            node.stop(kill=True)
    assert [each["name"] for each in first.status()["nodes"]] == ["n1"]
    first.run("backup", str(backup := tmp_path / "backup"))
    (second := new_node(2)).start()
    first.stop()
    with pytest.raises(SkerryError, match="another state directory"):
        new_node(1).start()
    with pytest.raises(SkerryError, match=f"until it is down: {second.name}"):
        first.run("restore", str(backup))


def test_a_single_node_moves_to_postgresql_and_is_joined(skerry, database, new_node):
    user = User(User.auth_of(skerry.state, "skerry"))
    made = [volumes.make_volume(user), shares.make_share(user), servers.make_server(user)]
    views, events = [user.get(path) for path in made], user.get("/skerry/v1/events")
    with pytest.raises(SkerryError, match="Another Skerry"):
        skerry.run("migrate-db", database)
    skerry.stop()
    assert "Copied" in skerry.run("migrate-db", database)
    skerry._arguments += ["--database", database, "--advertise", free_address()]
    skerry.start()
    assert [user.get(path) for path in made] == views
    (second := new_node(3)).start()
    volume = volumes.make_volume(user, availability_zone=second.zone)
    later = user.get("/skerry/v1/events", after=events[-1]["id"])
    assert [each["resource_id"] for each in later] == [id_in(volume)] * 2
    second.demo.remove(made[0])
    settle_and_audit([second])
