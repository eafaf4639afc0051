"""Filtering, sorting and paging the list of servers."""

import pytest

from skerry.node.periodic import prune
from tests.compute.factories import SERVERS, actions, at, make_server, request_server, take
from tests.support.scenarios import id_in


def names(user, query):
    """Join the names on all pages of a list."""
    found, url = "", f"{SERVERS}?{query}"
    while url:
        page = user.request("GET", url).json()
        found += "".join(each["name"] for each in page["servers"])
        url = page.get("servers_links", [{}])[0].get("href")
    return found


def test_a_name_is_searched_as_a_pattern_that_cannot_run_away(cloud, server_request):
    for name in ("a" * 200 + "!", "c++ (old", "x[1]"):
        request_server(cloud.demo, **server_request | {"name": name})
    for pattern, count in (("^(a+)+$", 0), ("^A+!$", 1), ("c++ (old", 1), ("x[1]", 1), (".", 3)):
        assert len(cloud.demo.get(SERVERS, name=pattern)) == count
    assert cloud.stranger.get(SERVERS, name=".") == []


def test_only_an_administrator_reaches_beyond_the_project(cloud):
    for query in ("all_tenants=True", "all_tenants", "status=deleted", "sort_key=host"):
        cloud.demo.refused(403, "GET", f"{SERVERS}/detail?{query}")
        assert cloud.admin.send("GET", f"{SERVERS}/detail?{query}").status_code == 200
    assert cloud.demo.get(SERVERS, all_tenants="False") == []


def test_filters_and_sort_keys_take_effect(cloud_on_each_database):
    user = at(cloud_on_each_database.demo, "latest")
    make_server(user, name="a", tags=["x", "y"], description="first", hostname="zebra")
    second = make_server(user, name="b", tags=["y"], availability_zone="az2")
    third = make_server(user, name="c", availability_zone="az1")
    user.act(second, "lock")
    take(user, third, "os-stop")
    for query, expected in {
        "tags=x,y": "a",
        "tags-any=x,y": "ba",
        "not-tags=x,y": "cb",
        "not-tags-any=x,y": "c",
        "locked=true": "b",
        "description=fir": "a",
        "hostname=^(zeb|c)": "ca",
        "power_state=4": "c",
        "vm_state=active": "ba",
        "task_state=rebooting": "",
        "config_drive=false": "",
        "status=ACTIVE&status=SHUTOFF": "cba",
    }.items():
        assert names(user, query) == expected, query
    for key, expected in {"hostname": "bca", "locked": "acb", "power_state": "abc"}.items():
        order = f"sort_key={key}&sort_key=display_name&sort_dir=asc"
        assert names(user, f"{order}&limit=1") == names(user, order) == expected, key
    assert (
        names(user, "sort_key=config_drive&sort_key=progress&sort_key=created_at&limit=2") == "cba"
    )
    assert names(at(user, "2.37"), "status=ASLEEP") == ""
    for query in ("status=ASLEEP", "sort_key=vcpus", "metadata=x", "locked=perhaps"):
        user.refused(400, "GET", f"{SERVERS}?{query}")


def test_a_deleted_server_is_listed_among_changes(cloud_on_each_database):
    cloud = cloud_on_each_database
    user = at(cloud.demo, "latest")
    make_server(user, name="a")
    gone = make_server(user, "a secret", name="b", tags=["x"])
    created = user.get(gone)["created"]
    cloud.clock.advance(minutes=5)
    moment = cloud.clock.now().isoformat()
    make_server(user, name="c")
    user.remove(gone)
    for query, expected in {
        "": "ca",
        f"changes-since={moment}": "cb",
        f"changes-since={moment}&deleted=false": "c",
        f"changes-since={moment}&tags=x&name=b": "b",
        f"changes-before={moment}": "a",
        "changes-since=2000-01-01T00:00:00Z&limit=1": "cba",
        f"marker={id_in(gone)}": "a",
    }.items():
        assert names(user, query) == expected, query
    assert names(cloud.stranger, f"changes-since={moment}") == ""
    (view,) = at(cloud.admin, "latest").get(f"{SERVERS}/detail", all_tenants=1, deleted="true")
    assert (view["status"], view["created"]) == ("DELETED", created)
    assert view["OS-SRV-USG:terminated_at"] > moment
    assert view["OS-EXT-SRV-ATTR:user_data"] is None
    user.refused(400, "GET", f"{SERVERS}?changes-since={moment}&changes-before=2000-01-01")


@pytest.mark.settings("compute.deleted_server_days=0")
def test_a_deleted_server_is_forgotten_in_time(cloud):
    user = at(cloud.demo, "2.21")
    user.remove(server := make_server(user))
    assert [each["action"] for each in actions(user, server)] == ["delete", "create"]
    cloud.demo.refused(404, "GET", f"{server}/os-instance-actions", "2.20")
    cloud.stranger.refused(404, "GET", f"{server}/os-instance-actions", "2.21")
    prune(cloud.node)
    user.refused(404, "GET", f"{server}/os-instance-actions")
    assert names(user, "changes-since=2000-01-01") == ""
