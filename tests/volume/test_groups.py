from tests.support.scenarios import id_in
from tests.volume.factories import (
    API,
    GROUPS,
    SNAPSHOTS,
    VOLUMES,
    failure_of,
    in_use,
    latest,
    make_group,
    make_group_snapshot,
    make_type,
    make_volume,
    refused_action,
    request_group_snapshot,
    set_quota,
)


def test_membership_is_checked_and_binds_a_volume(cloud):
    user, (group, (member,)) = cloud.demo, make_group(cloud.demo, 1)
    _, (taken,) = make_group(user, 1)
    outsiders = {
        "is in group": taken,
        "has a type": make_volume(user, volume_type=make_type(cloud)),
        "could not be found": make_volume(cloud.stranger),
    }
    for reason, volume in outsiders.items():
        assert reason in user.refused(400, "PUT", group, group={"add_volumes": id_in(volume)})
    assert "Take it out first" in user.refused(400, "DELETE", member)
    assert "'delete-volumes'" in refused_action(user, 400, group, "delete", {})
    changes = {"add_volumes": id_in(new := make_volume(user)), "remove_volumes": id_in(member)}
    user.request("PUT", group, json={"group": changes})
    assert user.get(group, list_volume="true")["volumes"] == [id_in(new)]
    user.remove(member)


def test_a_group_and_its_snapshots_go_in_order(cloud):
    user, (group, _) = cloud.demo, make_group(cloud.demo, 2)
    taken, everything = make_group_snapshot(user, group), {"delete-volumes": True}
    first, _ = user.get(SNAPSHOTS)
    assert "part of group snapshot" in user.refused(400, "DELETE", f"{SNAPSHOTS}/{first['id']}")
    assert "group snapshots: 1" in refused_action(user, 400, group, "delete", everything)
    user.remove(taken)
    user.act(group, "delete", everything)
    user.wait_until_gone(group)
    assert in_use(user) == {}


def test_a_group_snapshot_is_whole_or_keeps_no_data(cloud):
    user, (group, _) = cloud.demo, make_group(cloud.demo, 2)
    set_quota(cloud, user, snapshots=1)
    wanted = {"group_id": id_in(group)}
    user.refused(413, "POST", f"{API}/group_snapshots", group_snapshot=wanted)
    assert user.get(SNAPSHOTS) == user.get(f"{API}/group_snapshots") == []
    set_quota(cloud, user, snapshots=2)
    cloud.fault("volume.create_snapshot", backend="beta")
    latest(cloud.admin)
    assert "volume.create_snapshot" in failure_of(cloud, request_group_snapshot(user, group))
    assert [each["status"] for each in user.get(SNAPSHOTS)] == ["error", "error"]
    assert not [item for item in cloud.node.volumes.pools.inventory() if "snapshot" in item.kind]


def test_a_copy_of_a_group_fails_with_its_volume(cloud):
    user, (group, _) = cloud.demo, make_group(cloud.demo, 2)
    cloud.fault("volume.clone", times=1)
    made = user.act(GROUPS, "create-from-src", {"source_group_id": id_in(group)})
    cloud.settle()
    assert user.get(f"{GROUPS}/{made['id']}")["status"] == "error"
    assert "volume.clone" in user.messages(made["id"])[0]
    statuses = [each["status"] for each in user.get(f"{VOLUMES}/detail", group_id=made["id"])]
    assert sorted(statuses) == ["available", "error"]
