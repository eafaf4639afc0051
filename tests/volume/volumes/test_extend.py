"""Extending a volume."""

from tests.support.scenarios import id_in
from tests.volume.factories import SNAPSHOTS, connect, failure_of, in_use, make_volume, provisioned


def test_an_attached_volume_needs_force_or_a_later_version(cloud):
    user, volume = cloud.demo, make_volume(cloud.demo)
    connect(user, volume)
    wanted, growth = {"volume_id": id_in(volume)}, {"os-extend": {"new_size": 2}}
    assert "'force'" in user.refused(400, "POST", SNAPSHOTS, "3.65", snapshot=wanted)
    assert "3.42" in user.refused(400, "POST", f"{volume}/action", "3.41", **growth)
    user.wait(f"{SNAPSHOTS}/{user.post(SNAPSHOTS, snapshot=wanted)['id']}", "available")
    user.post(f"{volume}/action", **growth)
    assert user.wait(volume, "in-use")["size"] == 2


def test_a_failed_extend_frees_its_space_and_quota_and_can_be_tried_again(cloud):
    volume = make_volume(cloud.demo, availability_zone="az1")
    cloud.fault("volume.extend", times=1)
    cloud.demo.act(volume, "os-extend", {"new_size": 9})
    assert "volume.extend" in failure_of(cloud, volume, "error_extending")
    assert (provisioned(cloud)["alpha"], in_use(cloud.demo)["gigabytes"]) == (1, 1)
    cloud.demo.act(volume, "os-extend", {"new_size": 9})
    assert cloud.demo.wait(volume, "available")["size"] == 9
