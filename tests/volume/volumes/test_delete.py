"""Deleting a volume."""

from tests.support.scenarios import id_in
from tests.volume.factories import (
    SNAPSHOTS,
    VOLUMES,
    failure_of,
    in_use,
    make_snapshot,
    make_volume,
    reset_status,
)


def test_snapshots_prevent_a_delete_unless_it_cascades(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo)
    make_snapshot(user, volume), make_snapshot(user, volume)
    assert "still has snapshots: 2" in user.refused(400, "DELETE", volume)
    cloud.fault("volume.delete", times=1)
    user.request("DELETE", f"{volume}?cascade=true")
    assert "is error_deleting" in failure_of(cloud, volume, "error_deleting")
    user.request("DELETE", f"{volume}?cascade=true")
    cloud.settle()
    assert (user.get(VOLUMES), user.get(SNAPSHOTS), in_use(user)) == ([], [], {})


def test_a_cascade_keeps_the_volume_of_a_snapshot_that_was_reset_meanwhile(cloud):
    snapshot = make_snapshot(cloud.demo, volume := make_volume(cloud.demo))
    with cloud.paused():
        cloud.demo.request("DELETE", volume, params={"cascade": True})
        reset_status(cloud, snapshot, "available")
    assert id_in(snapshot) in failure_of(cloud, volume, "available")
