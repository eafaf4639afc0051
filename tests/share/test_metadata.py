"""The metadata of snapshots, replicas and export locations."""

from tests.share import factories as make
from tests.share.factories import SNAPSHOTS
from tests.support.scenarios import id_in


def test_snapshots_are_counted_and_filtered_by_their_metadata(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo)
    make.make_snapshot(user, share)
    made = user.post(SNAPSHOTS, snapshot={"share_id": id_in(share), "metadata": {"a": "1"}})
    user.post(f"{SNAPSHOTS}/{made['id']}/metadata/b", metadata={"b": "2"})
    found = user.get(f"{SNAPSHOTS}/detail", metadata="{'a': '1'}", with_count=True)
    assert (found["count"], found["snapshots"][0]["metadata"]) == (1, {"a": "1", "b": "2"})
    user.refused(404, "GET", f"{SNAPSHOTS}/{made['id']}/metadata", "2.72")


def test_each_replica_keeps_its_metadata_through_a_promotion(cloud):
    user, share = cloud.demo, make.make_replicated(cloud)
    user.put(f"{(first := make.active_replica(user, share))}/metadata", metadata={"site": "a"})
    user.act(second := make.make_replica(user, share, metadata={"site": "b"}), "promote")
    cloud.settle()
    assert [user.get(each)["metadata"]["site"] for each in (first, second)] == ["a", "b"]
    assert user.get(share)["metadata"] == {}


def test_only_an_administrator_changes_which_export_location_is_preferred(cloud):
    user, locations = cloud.demo, f"{make.make_share(cloud.demo)}/export_locations"
    location = f"{locations}/{user.get(locations)[0]['id']}"
    user.put(f"{location}/metadata", metadata={"via": "lan"})
    assert user.get(f"{location}/metadata") == {"via": "lan", "preferred": "True"}
    user.refused(403, "DELETE", f"{location}/metadata/preferred")
    cloud.admin.post(f"{location}/metadata", metadata={"preferred": "false"})
    shown = user.get(location)
    assert (shown["preferred"], shown["metadata"]) == (False, {"via": "lan"})
