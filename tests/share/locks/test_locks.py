"""Resource locks on shares and on access rules."""

import pytest

from tests.share import factories as make
from tests.share.factories import LOCKS, RULES, TRANSFERS
from tests.support.scenarios import id_in


def locked_rule(user, share, to="alice", **locks):
    wanted = {"access_type": "user", "access_to": to} | locks
    return f"{RULES}/{user.act(share, 'allow_access', wanted)['id']}"


@pytest.mark.parametrize("locked", ["share", "rule"])
def test_a_lock_holds_against_every_way_to_remove_a_share(cloud, locked):
    user, admin, share = cloud.demo, cloud.admin, make.make_share(cloud.demo)
    rule = f"{RULES}/{make.allow(user, share, '10.0.0.1')['id']}"
    lock = make.lock(user, share if locked == "share" else rule)
    instance = f"/share/v2/share_instances/{admin.get(f'{share}/instances')[0]['id']}"
    assert id_in(lock) in admin.refused(403, "DELETE", share)
    for action in ("force_delete", "unmanage", "soft_delete"):
        assert id_in(lock) in admin.refused(403, "POST", f"{share}/action", **{action: None})
    admin.refused(403, "POST", f"{instance}/action", force_delete=None)
    user.refused(400, "POST", TRANSFERS, transfer={"share_id": id_in(share)})
    assert user.get(share)["status"] == "available"
    user.request("DELETE", lock)
    user.remove(share)


def test_a_lock_yields_only_to_whoever_placed_it_and_to_administrators(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo)
    colleague = cloud.new_user("member", user.project_id)
    own, admins = make.lock(user, share), make.lock(cloud.admin, share)
    assert [each["lock_context"] for each in colleague.get(LOCKS)] == ["admin", "user"]
    colleague.refused(403, "DELETE", own)
    colleague.refused(403, "PUT", own, resource_lock={"lock_reason": "mine"})
    user.refused(403, "DELETE", admins)
    cloud.admin.request("DELETE", own)


def test_a_share_that_is_locked_while_it_is_created_can_still_fail_cleanly(cloud):
    make.make_share(cloud.demo)
    with cloud.hanging("share.create_share", fail=True, times=1):
        make.lock(cloud.demo, share := make.request_share(cloud.demo))
        cloud.await_faults()
    assert cloud.admin.wait(share, "error")["host"] == ""


def test_a_locked_rule_is_denied_only_by_its_owner_with_unrestrict(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo, share_proto="CIFS")
    rule = locked_rule(user, share, lock_deletion=True, lock_visibility=True)
    action, denial = f"{share}/action", {"access_id": id_in(rule)}
    user.refused(403, "POST", action, "2.7", deny_access=denial)
    colleague = cloud.new_user("member", user.project_id)
    colleague.refused(403, "POST", action, deny_access=denial | {"unrestrict": True})
    user.act(share, "deny_access", denial | {"unrestrict": True})
    user.wait_until_gone(rule)
    assert user.get(LOCKS) == []


def test_no_route_or_version_shows_a_hidden_rule(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo, share_proto="CIFS")
    rule = locked_rule(user, share, lock_visibility=True)
    key = user.wait(rule, "active")["access_key"]
    colleague, listed = (
        cloud.new_user("member", user.project_id),
        f"{RULES}?share_id={id_in(share)}",
    )
    for reply in [
        colleague.send("POST", f"{share}/action", "2.0", **{"os-access_list": None}),
        colleague.send("POST", f"{share}/action", "2.44", access_list=None),
        colleague.send("GET", listed, "2.45"),
        colleague.send("GET", rule),
        colleague.send("PUT", rule, update_access={"access_level": "ro"}),
    ]:
        assert ("******" in reply.text, "alice" in reply.text, key in reply.text) == (
            True,
            False,
            False,
        )
    assert colleague.get(f"{listed}&access_to=alice") == []
    assert [each["access_key"] for each in user.get(f"{listed}&access_to=alice")] == [key]
    other = make.make_share(colleague, share_proto="CIFS")
    assert make.allow(colleague, other, "alice", kind="user")["access_key"] == "******"


def test_the_failure_of_a_hidden_rule_does_not_name_its_client(cloud):
    user, share = cloud.demo, make.make_share(cloud.demo, share_proto="CIFS")
    user.wait(rule := locked_rule(user, share, "@secret", lock_visibility=True), "error")
    (said,) = user.messages(id_in(rule))
    assert ("hidden" in said, "secret" in said) == (True, False)
