"""Groups: their members, their copies and their deletion."""

import pytest

from tests.support.scenarios import id_in
from tests.volume.disks import NEW, OLD, assert_holds, write
from tests.volume.factories import (
    API,
    GROUPS,
    SNAPSHOTS,
    VOLUMES,
    in_use,
    make_group,
    make_group_snapshot,
    make_type,
    make_volume,
    refused_action,
)


@pytest.mark.root
def test_a_group_is_copied_as_it_was(real_cloud):
    cloud, user = real_cloud, real_cloud.demo
    group, members = make_group(user, 2)
    for member in members:
        write(cloud, member, OLD)
    taken = make_group_snapshot(user, group)
    for member in members:
        write(cloud, member, NEW)
    for key, source, data in (("group_snapshot_id", taken, OLD), ("source_group_id", group, NEW)):
        made = user.act(f"{API}/groups", "create-from-src", {key: id_in(source)})
        user.wait(f"{API}/groups/{made['id']}", "available")
        first, second = user.get(VOLUMES, group_id=made["id"])
        for copy in (first, second):
            assert_holds(cloud, f"{VOLUMES}/{copy['id']}", data)


def test_a_volume_must_qualify_to_join_and_must_leave_to_be_deleted(cloud):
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


def test_a_group_is_deleted_only_after_its_group_snapshots(cloud):
    user, (group, _) = cloud.demo, make_group(cloud.demo, 2)
    taken, everything = make_group_snapshot(user, group), {"delete-volumes": True}
    first, _ = user.get(SNAPSHOTS)
    assert "part of group snapshot" in user.refused(400, "DELETE", f"{SNAPSHOTS}/{first['id']}")
    assert "group snapshots: 1" in refused_action(user, 400, group, "delete", everything)
    user.remove(taken)
    user.act(group, "delete", everything)
    user.wait_until_gone(group)
    assert in_use(user) == {}


def test_a_copy_of_a_group_fails_with_its_volume(cloud):
    user, (group, _) = cloud.demo, make_group(cloud.demo, 2)
    cloud.fault("volume.clone", times=1)
    made = user.act(GROUPS, "create-from-src", {"source_group_id": id_in(group)})
    cloud.settle()
    assert user.get(f"{GROUPS}/{made['id']}")["status"] == "error"
    assert "volume.clone" in user.messages(made["id"])[0]
    statuses = [each["status"] for each in user.get(f"{VOLUMES}/detail", group_id=made["id"])]
    assert sorted(statuses) == ["available", "error"]
