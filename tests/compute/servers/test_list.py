"""Filtering the list of servers."""

from tests.compute.factories import SERVERS, request_server


def test_a_name_is_searched_as_a_pattern_that_cannot_run_away(cloud, server_request):
    for name in ("a" * 200 + "!", "c++ (old", "x[1]"):
        request_server(cloud.demo, **server_request | {"name": name})
    for pattern, count in (("^(a+)+$", 0), ("^A+!$", 1), ("c++ (old", 1), ("x[1]", 1), (".", 3)):
        assert len(cloud.demo.get(SERVERS, name=pattern)) == count
    assert cloud.stranger.get(SERVERS, name=".", all_tenants=1) == []
