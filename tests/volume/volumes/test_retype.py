"""Retyping a volume."""

import pytest

from skerry.core.fields import GIB
from skerry.host import reflinks
from tests.volume.disks import BEFORE, OLD, assert_holds, file_of, make_volume_with, write
from tests.volume.factories import (
    connect,
    failure_of,
    in_use,
    limited_type,
    make_snapshot,
    make_type,
    make_volume,
    pool_of,
    provisioned,
    refused_action,
    set_quota,
)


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


def test_an_attached_volume_takes_only_a_type_that_its_consumer_would_not_notice(cloud):
    connect(user := cloud.demo, volume := make_volume(user))
    noticed = {
        "QoS limits": limited_type(cloud, total_iops_sec=5),
        "multiattach": make_type(cloud, multiattach=True),
    }
    for trait, name in noticed.items():
        assert trait in refused_action(user, 400, volume, "os-retype", {"new_type": name})
    user.act(volume, "os-retype", {"new_type": (plain := make_type(cloud))})
    assert user.wait(volume, "in-use")["volume_type"] == plain


@pytest.mark.root
def test_a_retype_moves_the_data_and_a_thick_type_takes_its_space(real_cloud):
    cloud = real_cloud
    far = make_type(cloud, {"provisioning:type": "thick"}, volume_backend_name="beta")
    volume = make_volume_with(cloud, OLD, volume_type=make_type(cloud, volume_backend_name="alpha"))
    cloud.demo.act(volume, "os-retype", {"new_type": far, "migration_policy": "on-demand"})
    assert cloud.demo.wait(volume, "available")["availability_zone"] == "az2"
    assert_holds(cloud, volume, OLD)
    assert reflinks.allocated(file_of(cloud, volume)) >= GIB


@pytest.mark.root
def test_a_move_between_two_names_of_one_directory_keeps_the_disk(open_cloud, tmp_path):
    (tmp_path / "alpha").mkdir()
    (tmp_path / "beta").symlink_to("alpha")
    names = ("alpha", "beta")
    places = [f"volume.backends.{name}.directory={tmp_path}/{name}" for name in names]
    with open_cloud(*places, simulate=False) as cloud:
        first, second = (make_type(cloud, volume_backend_name=name) for name in names)
        write(cloud, volume := make_volume(cloud.demo, volume_type=first), BEFORE)
        cloud.demo.act(volume, "os-retype", {"new_type": second, "migration_policy": "on-demand"})
        assert cloud.demo.wait(volume, "available")["volume_type"] == second
        assert_holds(cloud, volume, BEFORE)
        cloud.demo.remove(volume)
