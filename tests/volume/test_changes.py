"""What can be done to a volume that exists, and what is refused."""

from datetime import timedelta

import pytest

from skerry.core.table import new_id
from tests.support.scenarios import id_in
from tests.volume.factories import (
    API,
    SNAPSHOTS,
    VOLUMES,
    connect,
    extras,
    failure_of,
    in_use,
    latest,
    limited_type,
    make_snapshot,
    make_type,
    make_volume,
    pool_of,
    provisioned,
    refused_action,
    request_snapshot,
    request_volume,
    set_quota,
)

TRANSFERS, MANAGE = f"{API}/volume-transfers", f"{API}/os-volume-manage"


def test_version_2_and_a_project_in_the_url_reach_the_same_volumes(cloud):
    user = cloud.demo
    made = user.post(f"/volume/v2/{user.project_id}/volumes", volume={"size": 1})
    for base, has_later_fields in (("v2", False), ("v3", True), (f"v3/{user.project_id}", True)):
        reply = user.send("GET", f"/volume/{base}/volumes/{made['id']}", "3.71")
        assert ("volume_type_id" in reply.json()["volume"]) == has_later_fields
    user.refused(406, "GET", VOLUMES, "3.72")


def test_lists_filter_count_and_page(cloud_on_each_database):
    cloud, user = cloud_on_each_database, latest(cloud_on_each_database.demo)
    make_volume(user, name="red one", metadata={"tier": "gold"})
    cloud.clock.advance(minutes=10)
    make_volume(user, name="red two", size=2), make_volume(cloud.stranger, name="red three")
    between = (cloud.clock.now() - timedelta(minutes=5)).isoformat()

    def names(**query):
        return [each["name"] for each in user.get(f"{VOLUMES}/detail", **query)]

    assert names(**{"name~": "red"}, all_tenants=1) == ["red two", "red one"]
    assert names(metadata="{'tier': 'gold'}") == names(created_at=f"lt:{between}") == ["red one"]
    assert names(size=2) == names(created_at=f"gte:{between}", consumes_quota="true") == ["red two"]
    page = user.get(VOLUMES, limit=1, sort="size:asc", with_count="true")
    assert (page["count"], page["volumes"][0]["name"]) == (2, "red one")
    assert user.get(page["volumes_links"][0]["href"])["volumes"][0]["name"] == "red two"
    totals = {"total_count": 2, "total_size": 3, "metadata": {"tier": ["gold"]}}
    assert user.get(f"{VOLUMES}/summary") == totals


def test_labels_and_flags_change(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo, metadata={"old": "1"})
    user.act(volume, "os-update_readonly_flag", {"readonly": "true"})
    user.act(volume, "os-set_bootable", {"bootable": True})
    user.put(volume, volume={"display_name": "new", "metadata": {"new": "2"}})
    shown = user.get(volume)
    assert (shown["name"], shown["bootable"]) == ("new", "true")
    assert shown["metadata"] == {"new": "2", "readonly": "True"}
    wrong = {"metadata": {"min_ram": "lots"}}
    assert "'min_ram'" in refused_action(user, 400, volume, "os-set_image_metadata", wrong)


def test_snapshots_hold_a_volume_back_unless_the_delete_cascades(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo)
    make_snapshot(user, volume), make_snapshot(user, volume)
    assert "still has snapshots: 2" in user.refused(400, "DELETE", volume)
    cloud.fault("volume.delete", times=1)
    user.request("DELETE", f"{volume}?cascade=true")
    assert "is error_deleting" in failure_of(cloud, volume, "error_deleting")
    user.request("DELETE", f"{volume}?cascade=true")
    cloud.settle()
    assert (user.get(VOLUMES), user.get(SNAPSHOTS), in_use(user)) == ([], [], {})


def test_a_source_stays_as_it_is_while_it_is_read(cloud):
    user, (first, second) = cloud.demo, (make_volume(cloud.demo) for _ in range(2))
    snapshot = make_snapshot(user, second)
    with cloud.paused():
        request_volume(user, source_volid=id_in(first))
        request_volume(user, snapshot_id=id_in(snapshot))
        request_snapshot(user, second)
        for path in (first, snapshot, f"{second}?cascade=true"):
            assert "is still being made" in user.refused(409, "DELETE", path)
        for volume in (first, second):
            refused_action(user, 409, volume, "os-extend", {"new_size": 2})


def test_an_attached_volume_needs_force_or_a_later_version(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo)
    connect(user, volume)
    wanted, growth = {"volume_id": id_in(volume)}, {"os-extend": {"new_size": 2}}
    assert "'force'" in user.refused(400, "POST", SNAPSHOTS, "3.65", snapshot=wanted)
    assert "3.42" in user.refused(400, "POST", f"{volume}/action", "3.41", **growth)
    user.wait(f"{SNAPSHOTS}/{user.post(SNAPSHOTS, snapshot=wanted)['id']}", "available")
    user.post(f"{volume}/action", **growth)
    assert user.wait(volume, "in-use")["size"] == 2


def test_a_failed_extend_gives_back_its_claim_and_can_be_tried_again(cloud):
    volume = make_volume(cloud.demo, availability_zone="az1")
    cloud.fault("volume.extend", times=1)
    cloud.demo.act(volume, "os-extend", {"new_size": 9})
    assert "volume.extend" in failure_of(cloud, volume, "error_extending")
    assert (provisioned(cloud)["alpha"], in_use(cloud.demo)["gigabytes"]) == (1, 1)
    cloud.demo.act(volume, "os-extend", {"new_size": 9})
    assert cloud.demo.wait(volume, "available")["size"] == 9


def test_only_the_latest_snapshot_of_the_present_size_can_be_reverted_to(cloud):
    user, volume = latest(cloud.demo), make_volume(cloud.demo)
    older, newer = ({"snapshot_id": id_in(make_snapshot(user, volume))} for _ in range(2))
    assert newer["snapshot_id"] in refused_action(user, 400, volume, "revert", older)
    user.act(volume, "os-extend", {"new_size": 2})
    cloud.settle()
    assert "has grown" in refused_action(user, 400, volume, "revert", newer)


def test_a_retype_moves_a_volume_only_when_it_may(cloud):
    user = cloud.demo
    near, far = (make_type(cloud, volume_backend_name=name) for name in ("alpha", "beta"))
    moving = {"new_type": far, "migration_policy": "on-demand"}
    pinned = make_volume(user, volume_type=near, availability_zone="az1")
    assert "not in zone az1" in refused_action(user, 400, pinned, "os-retype", moving)
    volume = make_volume(user, volume_type=near)
    assert "not on-demand" in refused_action(user, 400, volume, "os-retype", {"new_type": far})
    snapshot = make_snapshot(user, volume)
    assert "has snapshots" in refused_action(user, 400, volume, "os-retype", moving)
    user.remove(snapshot)
    set_quota(cloud, user, **{f"volumes_{far}": 0})
    assert f"volumes_{far}" in refused_action(user, 413, volume, "os-retype", moving)
    set_quota(cloud, user, **{f"volumes_{far}": 1})

    cloud.fault("volume.copy_in", times=1)
    user.act(volume, "os-retype", moving)
    assert "volume.copy_in" in failure_of(cloud, volume, "available")
    shown = cloud.admin.get(volume)
    assert (shown["volume_type"], shown["migration_status"]) == (near, "error")
    assert provisioned(cloud) == {"alpha": 2, "beta": 0}
    user.act(volume, "os-retype", moving)
    assert user.wait(volume, "available")["volume_type"] == far
    assert (pool_of(cloud, volume), provisioned(cloud)) == ("beta#pool1", {"alpha": 1, "beta": 1})
    assert (in_use(user)[f"volumes_{near}"], in_use(user)[f"volumes_{far}"]) == (1, 1)


def test_an_attached_volume_takes_only_a_type_that_its_user_would_not_notice(cloud):
    connect(user := cloud.demo, volume := make_volume(user))
    noticed = {
        "QoS limits": limited_type(cloud, total_iops_sec=5),
        "multiattach": make_type(cloud, multiattach=True),
    }
    for trait, name in noticed.items():
        assert trait in refused_action(user, 400, volume, "os-retype", {"new_type": name})
    user.act(volume, "os-retype", {"new_type": (plain := make_type(cloud))})
    assert user.wait(volume, "in-use")["volume_type"] == plain


def test_a_replica_is_claimed_with_its_volume_and_follows_its_type(cloud):
    user, replicated = cloud.demo, make_type(cloud, replication_enabled=True)
    volume = make_volume(user, size=2, availability_zone="az1")
    for name, replica, status in ((replicated, 2, "enabled"), ("__DEFAULT__", 0, None)):
        user.act(volume, "os-retype", {"new_type": name})
        cloud.settle()
        assert provisioned(cloud) == {"alpha": 2, "beta": replica}
        assert user.get(volume)["replication_status"] == status
    stranded = request_volume(user, volume_type=replicated, availability_zone="az2")
    assert "does not offer replication_enabled" in failure_of(cloud, stranded)


@pytest.mark.settings(
    "volume.backends.beta.capacity_gib=3", "volume.backends.beta.max_over_subscription_ratio=1"
)
def test_a_replica_cannot_overfill_its_pool(cloud):
    replicated = make_type(cloud, replication_enabled=True)
    volume = make_volume(cloud.demo, size=2, volume_type=replicated)
    second = request_volume(cloud.demo, size=2, volume_type=replicated)
    assert "no room for a replica" in failure_of(cloud, second)
    assert "no room" in refused_action(cloud.demo, 400, volume, "os-extend", {"new_size": 4})


@pytest.mark.settings("volume.replication_interval=0")
def test_a_replica_is_a_source_only_once_it_is_whole(cloud):
    def replica_status():
        return extras(cloud.demo, volume)["replica"]["status"]

    cloud.fault("volume.copy_in", times=1)
    volume = make_volume(cloud.demo, volume_type=make_type(cloud, replication_enabled=True))
    cloud.settle()
    wanted = {"source_replica": id_in(volume), "volume_type": "__DEFAULT__"}
    assert "replica that is error" in cloud.demo.refused(400, "POST", VOLUMES, volume=wanted)
    cloud.run_periodic()
    assert replica_status() == "active"
    connect(cloud.demo, volume)
    cloud.fault("volume.copy_in", times=1)
    cloud.run_periodic()
    assert replica_status() == "active-stopped"
    assert cloud.demo.get(volume)["replication_status"] == "error"
    make_volume(cloud.demo, **wanted)
    cloud.run_periodic()
    assert replica_status() == "active"


@pytest.mark.settings("volume.replication_interval=0")
def test_what_a_failed_copy_to_a_replica_leaves_goes_with_the_next_copy_or_the_volume(cloud):
    replicated = make_type(cloud, replication_enabled=True)
    for end in (lambda _: cloud.run_periodic(), cloud.demo.remove):
        cloud.fault("volume.delete", times=1)
        volume = make_volume(cloud.demo, volume_type=replicated)
        assert cloud.audit().findings == []
        assert "volume.delete" in extras(cloud.demo, volume)["replica"]["fault"]
        end(volume)
        assert not [
            item for item in cloud.node.volumes.pools.inventory() if "snapshot" in item.kind
        ]


def test_a_transfer_needs_the_key_and_the_receivers_quota(cloud):
    giver, taker = latest(cloud.demo), latest(cloud.stranger)
    snapshot = make_snapshot(giver, volume := make_volume(giver, size=2))
    offer = giver.post(TRANSFERS, transfer={"volume_id": id_in(volume)})
    accept, key = f"{TRANSFERS}/{offer['id']}/accept", {"auth_key": offer["auth_key"]}
    assert "awaiting-transfer" in giver.refused(400, "DELETE", f"{volume}?cascade=true")
    assert "'auth_key'" in taker.refused(400, "POST", accept, accept={"auth_key": "guess"})
    set_quota(cloud, taker, gigabytes=3)
    taker.refused(413, "POST", accept, accept=key)
    assert (giver.get(volume)["status"], in_use(taker)) == ("awaiting-transfer", {})
    set_quota(cloud, taker, gigabytes=4)
    taker.post(accept, accept=key)
    assert [taker.get(path)["status"] for path in (volume, snapshot)] == ["available"] * 2
    assert (in_use(giver), in_use(taker)["gigabytes"]) == ({}, 4)
    giver.refused(404, "POST", accept, accept=key)


def test_snapshots_that_were_not_transferred_stay_their_owners(cloud):
    giver, taker = latest(cloud.demo), latest(cloud.stranger)
    snapshot = make_snapshot(giver, volume := make_volume(giver))
    offer = giver.post(TRANSFERS, transfer={"volume_id": id_in(volume), "no_snapshots": True})
    taker.post(f"{TRANSFERS}/{offer['id']}/accept", accept={"auth_key": offer["auth_key"]})
    refused_action(taker, 400, volume, "revert", {"snapshot_id": id_in(snapshot)})
    assert "former project" in taker.refused(400, "DELETE", f"{volume}?cascade=true")
    giver.remove(snapshot)
    taker.remove(volume)


@pytest.mark.settings(
    "volume.backends.alpha.capacity_gib=5", "volume.backends.alpha.max_over_subscription_ratio=1"
)
def test_a_disk_is_managed_into_a_full_pool_and_a_failure_leaves_it_there(cloud):
    admin, fill = cloud.admin, {"size": 5, "availability_zone": "az1"}
    admin.act(left := make_volume(admin, **fill), "os-unmanage")
    admin.wait_until_gone(left)
    make_volume(admin, **fill)
    wanted = {"host": "skerry@alpha#pool1", "ref": {"source-name": f"volume-{id_in(left)}"}}
    far = {"volume_type": make_type(cloud, volume_backend_name="beta")}
    assert "does not offer" in admin.refused(400, "POST", MANAGE, volume=wanted | far)
    admin.refused(404, "POST", MANAGE, volume=wanted | {"host": "skerry@alpha#pool9"})
    cloud.fault("volume.extend", times=1)
    failed = f"{VOLUMES}/{admin.post(MANAGE, volume=wanted)['id']}"
    failure_of(cloud, failed, "error_managing")
    admin.request("DELETE", failed)
    managed = admin.wait(f"{VOLUMES}/{admin.post(MANAGE, volume=wanted)['id']}", "available")
    assert (managed["size"], provisioned(cloud)["alpha"]) == (5, 10)


def test_a_reset_never_strands_an_operation_or_invents_a_disk(cloud):
    def reset_refused(status, volume):
        return refused_action(
            cloud.admin, status, volume, "os-reset_status", {"status": "available"}
        )

    nowhere = request_volume(cloud.demo, volume_type=make_type(cloud, colour="red"))
    assert "in no pool" in reset_refused(400, nowhere)
    volume = make_volume(cloud.demo)
    with cloud.paused():
        cloud.demo.act(volume, "os-extend", {"new_size": 2})
        assert "finish or roll back" in reset_refused(409, volume)
        cloud.admin.act(doomed := request_volume(cloud.demo), "os-force_delete")
    cloud.demo.wait_until_gone(doomed)
    cloud.demo.refused(403, "DELETE", f"{volume}?force=true", "3.23")
    cloud.demo.refused(404, "DELETE", f"{VOLUMES}/{new_id()}")
