"""Reaching and listing volumes."""

from datetime import timedelta

from tests.volume.factories import VOLUMES, latest, make_volume


def test_version_2_and_a_project_in_the_url_reach_the_same_volumes(cloud):
    user = cloud.demo
    made = user.post(f"/volume/v2/{user.project_id}/volumes", volume={"size": 1})
    for base, has_later_fields in (("v2", False), ("v3", True), (f"v3/{user.project_id}", True)):
        reply = user.send("GET", f"/volume/{base}/volumes/{made['id']}", "3.71")
        assert ("volume_type_id" in reply.json()["volume"]) == has_later_fields
    user.refused(406, "GET", VOLUMES, "3.72")


def test_lists_filter_count_and_page(cloud_on_each_database):
    cloud, user = cloud_on_each_database, latest(cloud_on_each_database.demo)
    make_volume(user, name="red one", metadata={"tier": "gold"})
    cloud.clock.advance(minutes=10)
    make_volume(user, name="red two", size=2), make_volume(cloud.stranger, name="red three")
    between = (cloud.clock.now() - timedelta(minutes=5)).isoformat()

    def names(**query):
        return [each["name"] for each in user.get(f"{VOLUMES}/detail", **query)]

    assert names(**{"name~": "red"}, all_tenants=1) == ["red two", "red one"]
    assert names(metadata="{'tier': 'gold'}") == names(created_at=f"lt:{between}") == ["red one"]
    assert names(size=2) == names(created_at=f"gte:{between}", consumes_quota="true") == ["red two"]
    page = user.get(VOLUMES, limit=1, sort="size:asc", with_count="true")
    assert (page["count"], page["volumes"][0]["name"]) == (2, "red one")
    assert user.get(page["volumes_links"][0]["href"])["volumes"][0]["name"] == "red two"
    totals = {"total_count": 2, "total_size": 3, "metadata": {"tier": ["gold"]}}
    assert user.get(f"{VOLUMES}/summary") == totals
