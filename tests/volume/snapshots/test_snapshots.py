"""Snapshots."""

import pytest

from skerry.volume import operations
from tests.support.scenarios import id_in
from tests.support.steps import held_before
from tests.volume.disks import OLD, ON_ALPHA, assert_holds, make_volume_with
from tests.volume.factories import (
    SNAPSHOTS,
    make_snapshot,
    make_type,
    make_volume,
    pool_of,
    refused_action,
)


@pytest.mark.settings("volume.snapshot_same_host=false")
@pytest.mark.root
def test_a_snapshot_is_copied_to_another_back_end(cloud_on_each_filesystem):
    cloud = cloud_on_each_filesystem
    far = make_type(cloud, volume_backend_name="beta")
    snapshot = make_snapshot(cloud.demo, make_volume_with(cloud, OLD, **ON_ALPHA))
    volume = make_volume(cloud.demo, size=2, snapshot_id=id_in(snapshot), volume_type=far)
    assert pool_of(cloud, volume) == "beta#pool1"
    assert_holds(cloud, volume, OLD)


def test_a_snapshot_whose_manage_has_not_finished_is_not_deleted(cloud):
    left = make_snapshot(cloud.admin, volume := make_volume(cloud.admin))
    cloud.admin.act(left, "os-unmanage")
    cloud.settle()
    wanted = {"volume_id": id_in(volume), "ref": {"source-name": f"_snapshot-{id_in(left)}"}}
    with held_before(cloud, operations.manage_snapshot_operation, "mark_whole") as arrival:
        made = cloud.admin.post("/volume/v3/os-snapshot-manage", snapshot=wanted)
        arrival()
        snapshot = f"{SNAPSHOTS}/{made['id']}"
        assert "Unmanage it" in refused_action(cloud.admin, 400, snapshot, "os-force_delete")
