"""Showing, setting and enforcing network quotas."""

from tests.network.factories import NETWORKS, make_subnet


def test_quotas_are_shown_set_and_enforced(cloud):
    path = f"/network/v2.0/quotas/{cloud.demo.project_id}"
    cloud.admin.put(path, quota={"network": "1", "force": True})
    make_subnet(cloud.demo)
    assert cloud.demo.get(f"{path}/details")["network"] == {"limit": 1, "used": 1, "reserved": 0}
    assert "Quota exceeded" in cloud.demo.refused(409, "POST", NETWORKS, network={"name": "more"})
    assert "no quota 'nets'" in cloud.admin.refused(400, "PUT", path, quota={"nets": 1})
    cloud.admin.request("DELETE", path)
    assert cloud.demo.get(path) == cloud.demo.get(f"{path}/default")
