"""Reverting a volume to a snapshot."""

import pytest

from skerry.host import reflinks
from tests.support.scenarios import id_in
from tests.volume.disks import MIB, NEW, OLD, assert_holds, file_of, write
from tests.volume.factories import latest, make_snapshot, make_volume, refused_action


def test_only_the_latest_snapshot_of_the_present_size_can_be_reverted_to(cloud):
    user, volume = latest(cloud.demo), make_volume(cloud.demo)
    older, newer = ({"snapshot_id": id_in(make_snapshot(user, volume))} for _ in range(2))
    assert newer["snapshot_id"] in refused_action(user, 400, volume, "revert", older)
    user.act(volume, "os-extend", {"new_size": 2})
    cloud.settle()
    assert "has grown" in refused_action(user, 400, volume, "revert", newer)


@pytest.mark.root
def test_blank_clone_snapshot_and_revert(cloud_on_each_filesystem):
    cloud, user = cloud_on_each_filesystem, latest(cloud_on_each_filesystem.demo)
    assert_holds(cloud, volume := make_volume(user), b"")
    write(cloud, volume, OLD)
    snapshot, clone = (
        make_snapshot(user, volume),
        make_volume(user, size=3, source_volid=id_in(volume)),
    )
    write(cloud, volume, NEW)
    restored = make_volume(user, size=2, snapshot_id=id_in(snapshot))
    for copy in (clone, restored):
        assert_holds(cloud, copy, OLD)
        assert reflinks.allocated(file_of(cloud, copy)) < 8 * MIB
        write(cloud, copy, NEW)
    user.act(volume, "revert", {"snapshot_id": id_in(snapshot)})
    user.wait(snapshot, "available")
    user.act(volume, "os-extend", {"new_size": 4})
    cloud.settle()
    assert user.get(volume)["size"] == 4
    assert_holds(cloud, volume, OLD)
    user.request("DELETE", f"{volume}?cascade=true")
    user.wait_until_gone(volume)
    assert_holds(cloud, restored, NEW)
