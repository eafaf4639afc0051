"""Resets and forced deletes destroy nothing but what they were asked to."""

import pytest

from skerry.core.errors import DriverError
from tests.share import factories as make
from tests.share.factories import SHARES, SNAPSHOTS, migration_to
from tests.share.file_clients import subvolume_of
from tests.support.scenarios import id_in
from tests.support.steps import held_after_call

IN_AZ1 = {"availability_zone": "az1"}


def reset(cloud, path, status):
    cloud.admin.act(path, "reset_status", {"status": status})


def refused(cloud, status, path, action):
    return cloud.admin.refused(status, "POST", f"{path}/action", **{action: None})


def fail(*_):
    raise DriverError("The test failed this call.")


def driver_of(cloud, path):
    return cloud.node.shares.backend(cloud.admin.get(path)["host"].partition("@")[2]).driver


def test_force_leaves_the_data_of_a_share_whose_manage_it_cuts_short(any_cloud, monkeypatch):
    admin, driver = any_cloud.admin, driver_of(any_cloud, share := make.make_share(any_cloud.admin))
    body = make.release_share(admin, share)
    with held_after_call(monkeypatch, driver, "manage_existing") as arrival:
        share = make.request_manage(admin, SHARES, body)
        arrival()
        admin.act(share, "force_delete")
    admin.wait_until_gone(share)
    make.manage(admin, SHARES, body)


def test_force_leaves_the_data_of_a_snapshot_whose_manage_it_cuts_short(any_cloud, monkeypatch):
    admin, driver = any_cloud.admin, driver_of(any_cloud, share := make.make_share(any_cloud.admin))
    body = make.release_snapshot(admin, make.make_snapshot(admin, share))
    with held_after_call(monkeypatch, driver, "manage_existing_snapshot") as arrival:
        snapshot = make.request_manage(admin, SNAPSHOTS, body)
        arrival()
        admin.act(snapshot, "force_delete")
    admin.wait_until_gone(snapshot)
    make.manage(admin, SNAPSHOTS, body)


@pytest.mark.parametrize("by_host", [False, True])
def test_a_migration_that_was_reset_can_only_be_cancelled(cloud, by_host):
    share = make.make_share(cloud.demo, **IN_AZ1)
    wanted = migration_to("delta", force_host_assisted_migration=by_host)
    cloud.admin.act(share, "migration_start", wanted)
    cloud.settle()
    for status in ("available", "migrating"):  # Between the two, clients write to the source.
        reset(cloud, share, status)
    assert "not waiting to be completed" in refused(cloud, 400, share, "migration_complete")
    cloud.admin.act(share, "migration_cancel")
    assert "gamma" in cloud.admin.wait(share, "available")["host"]


def test_a_replica_does_not_become_the_target_of_a_migration_by_a_reset(cloud):
    replica = make.make_replica(cloud.demo, share := make.make_replicated(cloud))
    reset(cloud, f"/share/v2/share_instances/{id_in(replica)}", "migrating_to")
    reset(cloud, share, "migrating")
    for action in ("migration_complete", "migration_cancel"):
        assert "not being migrated" in refused(cloud, 400, share, action)


@pytest.mark.root
def test_a_promotion_that_a_reset_cut_short_loses_no_later_write(real_cloud, monkeypatch):
    cloud = real_cloud
    replica = make.make_replica(cloud.demo, share := make.make_replicated(cloud))
    with held_after_call(monkeypatch, driver := driver_of(cloud, replica), "promote") as arrival:
        cloud.demo.act(replica, "promote")
        arrival()
        reset(cloud, replica, "available")
        monkeypatch.setattr(driver, "access", fail)
    cloud.settle()
    monkeypatch.undo()
    (subvolume_of(cloud, share) / "late").write_text("kept")
    cloud.admin.act(replica, "promote")
    cloud.settle()
    assert make.active_replica(cloud.demo, share) == replica
    assert (subvolume_of(cloud, share) / "late").read_text() == "kept"


def test_force_does_not_delete_a_snapshot_that_is_being_read(cloud):
    snapshot = make.make_snapshot(cloud.demo, share := make.make_share(cloud.demo))
    with cloud.paused():
        cloud.demo.act(share, "revert", {"snapshot_id": id_in(snapshot)})
        assert "being reverted" in refused(cloud, 409, snapshot, "force_delete")
    cloud.demo.wait(share, "available")
    with cloud.paused():
        clone = make.request_share(cloud.demo, snapshot_id=id_in(snapshot))
        assert id_in(clone) in refused(cloud, 409, snapshot, "force_delete")
    cloud.demo.wait(clone, "available")


def test_a_deleted_replica_leaves_no_checkpoint_on_a_former_active_instance(cloud):
    share = make.make_replicated(cloud)
    heir, other = (make.make_replica(cloud.demo, share) for _ in range(2))
    cloud.demo.act(heir, "promote")
    cloud.settle()
    cloud.demo.remove(other)
    assert cloud.audit().findings == []


def test_a_replica_with_the_only_copy_of_a_snapshot_stays(cloud):
    heir = make.make_replica(cloud.demo, share := make.make_replicated(cloud))
    former, snapshot = make.active_replica(cloud.demo, share), make.make_snapshot(cloud.demo, share)
    cloud.fault("share.set_read_only", times=1)  # As if the active instance were down.
    cloud.demo.act(heir, "promote")
    cloud.settle()
    reset(cloud, snapshot, "deleting")
    assert "only copy" in refused(cloud, 409, former, "force_delete")
    cloud.run_periodic()
    cloud.demo.remove(former)


def test_a_snapshot_that_is_half_deleted_does_not_become_available_again(cloud):
    share = make.make_replicated(cloud)
    snapshot = make.make_snapshot(cloud.demo, share)
    make.make_replica(cloud.demo, share, availability_zone="az2")
    cloud.fault("share.delete_snapshot", backend="delta")
    cloud.demo.request("DELETE", snapshot)
    cloud.settle()
    assert cloud.demo.get(snapshot)["status"] == "error_deleting"


def test_a_replica_that_was_half_deleted_gets_its_snapshots_again(cloud):
    snapshot = make.make_snapshot(cloud.demo, share := make.make_replicated(cloud))
    former, replica = make.active_replica(cloud.demo, share), make.make_replica(cloud.demo, share)
    cloud.fault("share.delete_share", times=1)
    cloud.demo.request("DELETE", replica)
    cloud.settle()
    reset(cloud, replica, "available")
    cloud.admin.act(replica, "promote")
    cloud.settle()
    cloud.demo.remove(former)
    make.make_share(cloud.demo, snapshot_id=id_in(snapshot))
