"""The quotas of projects and users."""

from tests.compute.factories import SERVERS, make_server, request_server

QUOTAS = "/compute/v2.1/os-quota-sets"


def test_quotas_bind_a_project_and_a_user_within_it(cloud):
    quota, server = f"{QUOTAS}/{cloud.demo.project_id}", cloud.demo.get(make_server(cloud.demo))
    assert "force" in cloud.admin.refused(400, "PUT", quota, quota_set={"ram": 1})
    assert "no quota 'rams'" in cloud.admin.refused(400, "PUT", quota, quota_set={"rams": 1})
    cloud.stranger.refused(403, "GET", quota)
    cloud.admin.put(f"{quota}?user_id={server['user_id']}", quota_set={"instances": 1})
    again = {"name": "x", "flavorRef": "42", "imageRef": server["image"]["id"]}
    assert "user's 1" in cloud.demo.refused(403, "POST", SERVERS, server=again)
    request_server(cloud.new_user("member", cloud.demo.project_id))
    assert cloud.demo.get(f"{quota}/detail")["ram"] == {
        "limit": 204800,
        "in_use": 512,
        "reserved": 0,
    }
    cloud.admin.request("DELETE", quota)
    request_server(cloud.demo)
    assert cloud.demo.get("/compute/v2.1/limits")["absolute"]["totalInstancesUsed"] == 3
