"""A server's tags."""

from tests.compute.factories import at, make_server, take


def test_tags_are_added_replaced_and_removed(cloud):
    user = at(cloud.demo, "2.52")
    tags = f"{(server := make_server(user, tags=['b', 'a', 'b']))}/tags"
    assert user.get(tags) == ["a", "b"]
    added = user.send("PUT", f"{tags}/é 1")
    assert (added.status_code, user.send("PUT", f"{tags}/é 1").status_code) == (201, 204)
    assert user.request("GET", added.headers["Location"]).status_code == 204
    user.request("DELETE", f"{tags}/a")
    assert user.get(server)["tags"] == ["b", "é 1"]
    for method in ("GET", "DELETE"):
        user.refused(404, method, f"{tags}/a")
    for bad in ("a,b", "x" * 61):
        user.refused(400, "PUT", f"{tags}/{bad}")
    user.put(tags, tags=list(map(str, range(50))))
    user.refused(400, "PUT", f"{tags}/another")
    user.request("DELETE", tags)
    assert user.get(tags) == []
    cloud.demo.refused(404, "GET", tags, "2.25")
    take(user, server, "shelve")
    user.refused(409, "PUT", f"{tags}/a")
