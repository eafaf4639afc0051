"""Locking and unlocking a server."""

from tests.compute.factories import make_server, take


def test_a_lock_keeps_out_all_but_administrators(cloud):
    cloud.demo.act(server := make_server(cloud.demo), "lock")
    for method, path, body in (
        ("POST", "/action", {"os-stop": None}),
        ("DELETE", "", {}),
        ("PUT", "/metadata", {"metadata": {}}),
        ("POST", "/os-volume_attachments", {"volumeAttachment": {"volumeId": "any"}}),
    ):
        assert "locked" in cloud.demo.refused(409, method, server + path, **body)
    assert take(cloud.admin, server, "os-stop") == "SHUTOFF"
    cloud.admin.act(server, "lock")
    cloud.demo.act(server, "lock")
    cloud.demo.refused(403, "POST", f"{server}/action", unlock=None)
    cloud.admin.act(server, "unlock")
    assert take(cloud.demo, server, "os-start") == "ACTIVE"
