"""Soft-deleting and restoring shares, and the expiry of the recycle bin."""

import pytest

from tests.share import factories as make
from tests.share.factories import REPLICAS, SHARES, SNAPSHOTS, TRANSFERS
from tests.support.scenarios import id_in


def ids(user, **query):
    return [each["id"] for each in user.get(SHARES, **query)]


def test_a_share_in_the_bin_is_listed_apart_and_cannot_change_until_it_is_restored(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo)
    user.act(share, "soft_delete")
    assert (ids(user), ids(user, is_soft_deleted=True)) == ([], [id_in(share)])
    assert cloud.admin.get("/share/v2/share_instances") == []
    rule = {"access_type": "ip", "access_to": "10.0.0.1"}
    for method, path, body in [
        ("PUT", share, {"share": {"name": "new"}}),
        ("POST", SNAPSHOTS, {"snapshot": {"share_id": id_in(share)}}),
        ("POST", REPLICAS, {"share_replica": {"share_id": id_in(share)}}),
        ("POST", TRANSFERS, {"transfer": {"share_id": id_in(share)}}),
        ("POST", f"{share}/action", {"extend": {"new_size": 2}}),
        ("POST", f"{share}/action", {"allow_access": rule}),
        ("POST", f"{share}/action", {"unmanage": None}),
        ("POST", f"{share}/action", {"soft_delete": None}),
    ]:
        assert "recycle bin" in cloud.admin.refused(403, method, path, **body)
    statuses = [user.send("POST", f"{share}/action", restore=None).status_code for _ in range(2)]
    assert (statuses, ids(user)) == ([202, 200], [id_in(share)])
    assert user.get(share)["scheduled_to_be_deleted_at"] is None


def test_a_share_that_could_not_be_deleted_stays_out_of_the_bin(cloud):
    make.make_snapshot(cloud.demo, share := make.make_share(cloud.demo))
    assert "snapshots" in cloud.demo.refused(403, "POST", f"{share}/action", soft_delete=None)


@pytest.mark.settings("share.recycle_bin_seconds=60", "identity.token_lifetime=7200")
def test_a_share_is_deleted_when_its_time_is_up_and_a_failure_is_tried_again(cloud):
    user, share, kept = cloud.demo, make.make_share(cloud.demo), make.make_share(cloud.demo)
    user.act(share, "soft_delete")
    cloud.run_periodic()
    assert user.get(share)["is_soft_deleted"] is True
    cloud.fault("share.delete_share", times=1)
    cloud.clock.advance(seconds=61)
    cloud.run_periodic()
    cloud.run_periodic()
    assert user.get(share)["status"] == "error_deleting"
    user.refused(403, "POST", f"{share}/action", restore=None)
    cloud.clock.advance(hours=1)
    cloud.run_periodic()
    assert (ids(user), ids(user, is_soft_deleted=True)) == ([id_in(kept)], [])
