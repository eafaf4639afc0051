"""Who sees which export locations."""

from tests.share import factories as make
from tests.share.factories import REPLICAS, SHARES
from tests.support.scenarios import id_in


def test_another_project_learns_no_export_path(cloud):
    path = make.export_of(cloud.demo, share := make.make_share(cloud.demo))
    assert path not in cloud.stranger.refused(403, "GET", f"{share}/export_locations")
    cloud.stranger.refused(404, "GET", share)
    assert cloud.stranger.get(SHARES, all_tenants=1, export_location_path=path) == []


def test_export_locations_by_version_and_spelling(cloud):
    user = cloud.demo
    replica = make.make_replica(user, share := make.make_replicated(cloud))
    listed = [user.send("GET", f"{share}/export_locations", v).json() for v in ("2.46", "2.47")]
    assert [len(each["export_locations"]) for each in listed] == [2, 1]
    (shipped,), (blueprint,) = (user.get(f"{replica}/export{c}locations") for c in "-_")
    assert blueprint == shipped | {"share_replica_id": id_in(replica)}
    assert user.get(f"{replica}/export_locations/{shipped['id']}")["updated_at"]
    cloud.stranger.refused(404, "GET", f"{replica}/export-locations")
    assert cloud.stranger.get(REPLICAS, share_id=id_in(share)) == []
    cloud.admin.refused(409, "POST", f"{share}/action", unmanage=None)
    user.refused(409, "DELETE", f"{SHARES}/{id_in(share)}")
