"""Giving a share to another project."""

import pytest

from skerry.cli.client import Refused
from tests.share import factories as make
from tests.share.factories import RULES, TRANSFERS
from tests.support.scenarios import id_in


def used(user):
    limits = user.get("/share/v2/limits")["absolute"]
    return limits["totalSharesUsed"], limits["totalShareSnapshotsUsed"]


def test_a_share_goes_with_its_snapshots_and_quota_but_not_its_passwords(cloud):
    giver, taker = cloud.demo, cloud.stranger
    share, stays = (make.make_share(giver, share_proto="CIFS") for _ in range(2))
    old, _ = (make.allow(giver, each, "alice", kind="user") for each in (share, stays))
    snapshot = make.make_snapshot(giver, share)
    own = make.make_share(
        taker, share_proto="CIFS", availability_zone=giver.get(share)["availability_zone"]
    )
    offered = make.offer(giver, share)
    with cloud.hanging("share.receive"):
        make.accept(taker, offered)
        assert [each["access_key"] for each in taker.get(RULES, share_id=id_in(share))] == [None]
        rule = {"access_type": "user", "access_to": "alice"}
        taker.refused(400, "POST", f"{snapshot}/action", allow_access=rule)
        giver.refused(409, "DELETE", f"{TRANSFERS}/{offered['id']}")
    taker.wait(share, "available")
    key = taker.get(f"{RULES}/{old['id']}")["access_key"]
    assert key not in (None, old["access_key"])
    assert make.allow(taker, own, "alice", kind="user")["access_key"] == key
    assert (used(giver), used(taker), giver.get(TRANSFERS)) == ((1, 0), (2, 1), [])
    giver.refused(404, "GET", share)
    taker.remove(snapshot)
    taker.remove(share)


def test_a_transfer_that_fails_leaves_the_share_as_it_was(cloud):
    giver, taker, share = cloud.demo, cloud.stranger, make.make_share(cloud.demo)
    rule, path = make.allow(giver, share, "10.0.0.1"), make.export_of(giver, share)
    cloud.fault("share.promote")
    make.accept(taker, make.offer(giver, share), clear_access_rules=True)
    cloud.settle()
    assert (giver.get(share)["status"], make.export_of(giver, share)) == ("available", path)
    assert giver.get(f"{RULES}/{rule['id']}")["state"] == "active"
    assert (used(giver), used(taker)) == ((1, 0), (0, 0))
    assert "transfer failed" in taker.messages(id_in(share))[0]


def test_a_transfer_needs_its_key_and_quota_and_expires(cloud):
    giver, taker, share = cloud.demo, cloud.stranger, make.make_share(cloud.demo)
    make.make_snapshot(giver, share)
    offered = make.offer(giver, share)
    with pytest.raises(Refused, match="not the key"):
        make.accept(taker, offered, auth_key="guess")
    cloud.admin.put(f"/share/v2/quota-sets/{taker.project_id}", quota_set={"snapshots": 0})
    with pytest.raises(Refused, match="Quota exceeded for snapshots"):
        make.accept(taker, offered)
    cloud.clock.advance(seconds=301)
    with pytest.raises(Refused, match="expired"):
        make.accept(taker, offered)
    cloud.run_periodic()
    assert (giver.get(share)["status"], giver.get(TRANSFERS)) == ("available", [])


def test_a_reset_or_a_forced_delete_ends_a_transfer(cloud):
    giver, admin, share = cloud.demo, cloud.admin, make.make_share(cloud.demo)
    offered = make.offer(giver, share)
    admin.act(share, "reset_status", {"status": "available"})
    with pytest.raises(Refused, match="could not be found"):
        make.accept(cloud.stranger, offered)
    make.offer(giver, share)
    admin.act(share, "force_delete")
    admin.wait_until_gone(share)
    assert giver.get(TRANSFERS) == []


def test_a_share_on_a_share_network_is_not_offered(cloud):
    share = make.make_share(cloud.demo, **make.isolated(cloud.demo))
    said = cloud.demo.refused(400, "POST", TRANSFERS, transfer={"share_id": id_in(share)})
    assert "share network" in said


@pytest.mark.slow
def test_the_files_move_to_the_new_projects_server(real_cloud, add_client):
    giver, taker, client = real_cloud.demo, real_cloud.stranger, add_client()
    make.allow(giver, share := make.make_share(giver), client.ip)
    client.write(old := make.export_of(giver, share), "note", "text")
    snapshot = make.make_snapshot(giver, share)
    make.transfer(giver, taker, share, clear_access_rules=True)
    new = make.export_of(taker, share)
    assert new.partition(":")[0] != old.partition(":")[0]
    assert (client.access(old), client.access(new)) == (None, None)
    make.allow(taker, share, client.ip)
    assert (client.read(new, "note"), client.access(new)) == ("text", "rw")
    clone = make.make_share(taker, snapshot_id=id_in(snapshot))
    make.allow(taker, clone, client.ip)
    assert client.read(make.export_of(taker, clone), "note") == "text"
    for path in (clone, snapshot, share):
        taker.remove(path)
