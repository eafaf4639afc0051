"""Manila's backups, on simulated drivers."""

import pytest

from tests.share import factories as make
from tests.share.factories import BACKUPS
from tests.support.scenarios import id_in


def refusal(user, share, status=400, version=None, **options):
    wanted = {"share_id": id_in(share), "backup_options": options}
    return user.refused(status, "POST", BACKUPS, version, share_backup=wanted)


def test_a_backup_is_shown_renamed_restored_and_deleted(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo, size=2)
    backup = make.make_backup(user, share)
    view = user.put(backup, share_backup={"name": "nightly"})["share_backup"]
    assert (view["name"], view["size"], view["backup_type"]) == ("nightly", 2, "restic")
    assert (view["progress"], view["restore_progress"], "host" in view) == ("100", "0", False)
    assert "backup_type" not in user.send("GET", backup, "2.84").json()["share_backup"]
    assert cloud.admin.get(backup)["host"].startswith("skerry@")
    assert [each["id"] for each in user.get(BACKUPS, share_id=id_in(share))] == [id_in(backup)]
    assert user.get("/share/v2/limits")["absolute"]["totalBackupGigabytesUsed"] == 2
    assert "still has backups" in user.refused(403, "DELETE", share)

    assert user.act(backup, "restore")["share_id"] == id_in(share)
    cloud.settle()
    assert user.get(share)["source_backup_id"] == id_in(backup)
    assert user.get(backup)["restore_progress"] == "100"

    user.remove(backup)
    user.remove(share)
    cloud.run_periodic()
    assert [each.tags.get("share") for each in cloud.node.backups.repository.snapshots()] == [None]


def test_a_share_takes_rules_and_snapshots_but_no_second_backup_meanwhile(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo)
    with cloud.hanging("backup.store"):
        backup = make.request_backup(user, share)
        assert "is backup_creating" in refusal(user, share)
        make.deny(user, share, make.allow(user, share, "10.0.0.1"))
        make.make_snapshot(user, share)
        assert "is creating" in user.refused(400, "DELETE", backup)
    user.wait(backup, "available")
    assert user.get(share)["status"] == "available"
    assert "force=true" in refusal(user, share)
    make.make_backup(user, share, force="True")


@pytest.mark.parametrize(
    ("options", "named"),
    [({"dummy": True}, "'dummy'"), ({"backup_type": "tape"}, "'tape'"), ({"live": "so"}, "'live'")],
)
def test_an_unknown_option_is_refused_by_name(cloud, options, named):
    assert named in refusal(cloud.demo, make.make_share(cloud.demo), **options)


@pytest.mark.settings("share.quota.backup_gigabytes=3")
def test_backups_have_a_quota(cloud):
    make.make_backup(cloud.demo, share := make.make_share(cloud.demo, size=2))
    assert "backup_gigabytes" in refusal(cloud.demo, share, 413)
    assert cloud.demo.get(share)["status"] == "available"


def test_a_restore_to_another_share_needs_the_version_the_size_and_the_project(cloud):
    user = cloud.demo
    backup = make.make_backup(user, make.make_share(user, size=2))
    small, large = make.make_share(user), make.make_share(user, size=3)
    action, theirs = f"{backup}/action", make.make_share(cloud.stranger, size=2)
    assert "2.91" in user.refused(400, "POST", action, "2.90", restore=id_in(large))
    assert "has 1 GiB" in user.refused(400, "POST", action, restore=id_in(small))
    cloud.admin.refused(404, "POST", action, restore=id_in(theirs))
    assert user.act(backup, "restore", id_in(large))["share_id"] == id_in(large)
    assert user.wait(large, "available")["source_backup_id"] == id_in(backup)


def test_a_failing_repository_leaves_the_share_available(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo)
    good = make.make_backup(user, share)
    cloud.fault("backup.store", times=1)
    user.wait(failed := make.request_backup(user, share), "error")
    assert "backup.store" in user.messages(id_in(failed))[0]
    cloud.fault("backup.read", times=1)
    user.act(good, "restore")
    cloud.settle()
    assert "The share is as it was" in user.messages(id_in(share))[0]
    assert [user.get(each)["status"] for each in (share, good)] == ["available"] * 2


def test_resetting_a_running_backup_frees_its_share(cloud):
    share = make.make_share(cloud.demo)
    with cloud.hanging("backup.store"):
        backup = make.request_backup(cloud.demo, share)
        cloud.admin.act(backup, "reset_status", {"status": "error"})
        cloud.demo.remove(backup)
    assert cloud.demo.get(share)["status"] == "available"
