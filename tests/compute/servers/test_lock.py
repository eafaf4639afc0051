"""Locking and unlocking a server."""

from tests.compute.factories import at, make_server, take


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


def test_a_lock_keeps_its_reason_until_it_is_undone(cloud):
    user, admin, server = at(cloud.demo, "2.73"), at(cloud.admin, "2.73"), make_server(cloud.demo)
    reasons = []
    for caller, action, body in (
        (user, "lock", {"locked_reason": "mine"}),
        (user, "lock", {"locked_reason": "again"}),
        (admin, "lock", {"locked_reason": "audit"}),
        (admin, "unlock", None),
    ):
        caller.act(server, action, body)
        reasons.append(user.get(server)["locked_reason"])
    assert reasons == ["mine", "mine", "audit", None]
